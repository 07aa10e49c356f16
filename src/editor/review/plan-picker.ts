import * as vscode from 'vscode';
import { describeOutcome, isWrite } from '../../changes/revert/wording';
import type { PlannedFile } from '../../model/revert';
import { openBetweenRedraws } from '../ask';
import { counted, inert, oneLine } from '../plain-text';
import { Workspace } from '../workspace';

export interface Plan {
  title: string;
  /** As in "Revert 3 files". */
  verb: string;
  files: readonly PlannedFile[];
  caveat?: string;
}

/**
 * Shows what would happen to each file, and returns whether the user agreed. It is a quick pick because that scrolls
 * and filters, which a dialog does not.
 */
export async function askToApprove({ title, verb, files, caveat }: Plan): Promise<boolean> {
  const workspace = await Workspace.current();
  const shorten = (path: string): string => workspace.shorten(path);
  const section = (label: string, icon: string, members: PlannedFile[]): vscode.QuickPickItem[] =>
    members.length === 0
      ? []
      : [
          { label, kind: vscode.QuickPickItemKind.Separator },
          ...members.map((file) => ({
            label: inert(oneLine(shorten(file.path))),
            detail: inert(oneLine(describeOutcome(file, shorten))),
            iconPath: new vscode.ThemeIcon(icon),
          })),
        ];

  const writes = files.filter(isWrite);
  const refused = files.filter(({ outcome }) => outcome.kind === 'refused');
  const [sure, doubtful] = [writes.filter(isExact), writes.filter((file) => !isExact(file))];
  const confirmItem: vscode.QuickPickItem = {
    label: writes.length === 0 ? 'There is nothing to write' : `${verb} ${counted(writes.length, 'file')}`,
    description: refused.length === 0 ? undefined : `and leave ${refused.length} alone`,
    detail: caveat,
    iconPath: new vscode.ThemeIcon(writes.length === 0 ? 'close' : 'discard'),
    alwaysShow: true,
  };

  const picker = vscode.window.createQuickPick();
  picker.title = inert(title);
  picker.placeholder = 'Nothing is written until you choose the first row. Escape cancels.';
  picker.ignoreFocusOut = true;
  picker.matchOnDetail = true;
  picker.items = [
    confirmItem,
    ...section('left alone', 'circle-slash', refused),
    ...section('will be written, so check', 'warning', doubtful),
    ...section('will be written', 'file', sure),
    ...section(
      'nothing to do',
      'check',
      files.filter(({ outcome }) => outcome.kind === 'nothing'),
    ),
  ];
  const approved = new Promise<boolean>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0] === confirmItem && resolve(true));
    picker.onDidHide(() => resolve(false));
  });
  return openBetweenRedraws(() => {
    picker.show();
    return approved;
  }).finally(() => picker.dispose());
}

const isExact = ({ attribution }: PlannedFile): boolean => (attribution ?? 'exact') === 'exact';
