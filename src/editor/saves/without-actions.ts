import * as vscode from 'vscode';
import { activeUri } from '../active-tab';
import { allTabs } from '../diffs/tabs';

const SAVE_ACTIVE_TAB = 'workbench.action.files.saveWithoutFormatting';

/**
 * Only one command leaves out format on save and the like, and it saves the active tab. The multi-file diff's tab holds
 * other files too, so a file in there gets a tab of its own for that moment.
 */
export async function saveWithoutActions(document: vscode.TextDocument): Promise<void> {
  const isActive = (): boolean => activeUri()?.toString() === document.uri.toString();
  if (isActive()) return vscode.commands.executeCommand(SAVE_ACTIVE_TAB);

  const [origin, earlierTabs] = [vscode.window.tabGroups.activeTabGroup, allTabs()];
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preview: false });
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (!tab || !isActive()) return;
  await vscode.commands.executeCommand(SAVE_ACTIVE_TAB);
  // Closing a file that could not be saved would ask whether to drop its changes.
  if (!document.isDirty && !earlierTabs.includes(tab)) await vscode.window.tabGroups.close(tab);
  if (!origin.isActive) await vscode.commands.executeCommand('workbench.action.focusPreviousGroup');
}
