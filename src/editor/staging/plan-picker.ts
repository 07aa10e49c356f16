import * as vscode from 'vscode';
import { describeTaken, sessionsNeededBy } from '../../changes/stage/wording';
import type { StagePlan, TakenFile } from '../../model/stage';
import { openBetweenRedraws } from '../ask';
import { counted, inert, oneLine } from '../plain-text';
import { Workspace } from '../workspace';

export interface Answer {
  /** The sessions to plan again with. Empty to go ahead. */
  along: string[];
}

/** Shows what is taken and what is left out. The first row goes ahead, and a file's row does nothing. */
export async function askAboutPlan(
  title: string,
  verb: string,
  plan: StagePlan,
): Promise<Answer | undefined> {
  const workspace = await Workspace.current();
  const shorten = (path: string): string => workspace.shorten(path);
  const section = (
    label: string,
    icon: string,
    rows: [path: string, detail: string][],
  ): vscode.QuickPickItem[] => [
    ...(rows.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }] : []),
    ...rows.map(([path, detail]) => ({
      label: inert(oneLine(shorten(path))),
      detail: inert(oneLine(detail)),
      iconPath: new vscode.ThemeIcon(icon),
    })),
  ];
  const takenRows = (fits: (file: TakenFile) => boolean): [string, string][] =>
    plan.taken.filter(fits).map((file) => [file.path, `${file.status} ${describeTaken(file, shorten)}`]);

  const { taken, leftOut } = plan;
  const needed = sessionsNeededBy(plan);
  const goAhead = {
    label:
      taken.length > 0
        ? `${verb} ${counted(taken.length, 'file')}`
        : `There is nothing to ${verb.toLowerCase()}`,
    description: leftOut.length > 0 ? 'without what is left out' : undefined,
    iconPath: new vscode.ThemeIcon(taken.length > 0 ? 'check' : 'close'),
    alwaysShow: true,
    along: [],
  };
  const takeAlong = {
    label: inert(oneLine(`Take ${needed.map((root) => `"${root.title}"`).join(' and ')} along…`)),
    description: 'shows the plan with those changes too',
    iconPath: new vscode.ThemeIcon('add'),
    alwaysShow: true,
    along: needed.map(({ id }) => id),
  };
  const answers = needed.length > 0 ? [goAhead, takeAlong] : [goAhead];

  const picker = vscode.window.createQuickPick();
  picker.title = inert(title);
  picker.placeholder = 'Nothing is changed until you choose the first row. Escape cancels.';
  picker.ignoreFocusOut = true;
  picker.matchOnDetail = true;
  picker.items = [
    ...answers,
    ...section(
      'left out',
      'circle-slash',
      leftOut.map(({ path, reason }) => [path, reason]),
    ),
    ...section(
      'included, so check',
      'warning',
      takenRows(({ notes }) => notes.length > 0),
    ),
    ...section(
      'included',
      'file',
      takenRows(({ notes }) => notes.length === 0),
    ),
  ];
  const answered = new Promise<Answer | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const chosen = answers.find((item) => item === picker.selectedItems[0]);
      if (chosen) resolve({ along: chosen.along });
    });
    picker.onDidHide(() => resolve(undefined));
  });
  return openBetweenRedraws(() => {
    picker.show();
    return answered;
  }).finally(() => picker.dispose());
}
