/**
 * Every picker and input box opens through this module, so that a view's redraw cannot close it.
 *
 * A focused view takes the focus back when its redraw ends, and learns only a moment later that an input has opened.
 * An input that loses the focus closes.
 */
import * as vscode from 'vscode';
import { editorHasCaughtUp } from './caught-up';
import { withRedrawLock } from './redraw-lock';

/** Calls `open` at a moment when no redraw can end, and returns the user's answer. */
export async function openBetweenRedraws<Answer>(open: () => Thenable<Answer>): Promise<Answer> {
  const opening = withRedrawLock(async () => {
    const answer = open();
    await editorHasCaughtUp();
    // In an object, so that the opening does not wait for the answer.
    return { answer };
  });
  return (await opening).answer;
}

export function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Promise<Item | undefined> {
  return openBetweenRedraws(() => vscode.window.showQuickPick(items, options));
}

export function pickSeveral<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Promise<Item[] | undefined> {
  return openBetweenRedraws(() => vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
}

export function askForText(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return openBetweenRedraws(() => vscode.window.showInputBox(options));
}
