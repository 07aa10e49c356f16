import { homedir } from 'node:os';
import * as vscode from 'vscode';

export function activate() {
  vscode.commands.registerCommand('probe.saveSides', async () => {
    const { input } = vscode.window.tabGroups.activeTabGroup.activeTab;
    for (const side of ['original', 'modified']) {
      const copy = vscode.Uri.joinPath(vscode.Uri.file(homedir()), side);
      await vscode.workspace.fs.writeFile(copy, await vscode.workspace.fs.readFile(input[side]));
    }
  });

  // Each time that commenting is turned on again, the window asks for the comments of every text on screen.
  vscode.commands.registerCommand('probe.askForComments', async () => {
    const commands = Array(10).fill('workbench.action.toggleCommenting');
    await vscode.commands.executeCommand('runCommands', { commands });
    vscode.window.showInformationMessage('Asked.');
  });
}
