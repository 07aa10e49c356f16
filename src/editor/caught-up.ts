import * as vscode from 'vscode';

/** The editor handles our messages in order, so it answers an empty command after all that we sent before. */
export const editorHasCaughtUp = (): Thenable<unknown> => vscode.commands.executeCommand('noop');
