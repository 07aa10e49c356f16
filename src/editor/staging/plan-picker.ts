import * as vscode from 'vscode';
import { describeTaken, sessionsNeededBy } from '../../changes/stage/wording';
import type { StagePlan, TakenFile } from '../../model/stage';
import { counted, inert, oneLine } from '../plain-text';
import { chooseAbovePlan } from '../plan-list';
import { Workspace } from '../workspace';

export interface Answer {
  /** The sessions to plan again with. Empty to go ahead. */
  along: string[];
}

/** Shows what is taken and what is left out. The first row goes ahead. */
export async function askAboutPlan(
  title: string,
  verb: string,
  plan: StagePlan,
): Promise<Answer | undefined> {
  const workspace = await Workspace.current();
  const shorten = (path: string): string => workspace.shorten(path);
  const takenRows = (fits: (file: TakenFile) => boolean): [string, string][] =>
    plan.taken
      .filter(fits)
      .map((file) => [shorten(file.path), `${file.status} ${describeTaken(file, shorten)}`]);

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
  return chooseAbovePlan({
    title,
    placeholder: 'Nothing is changed until you choose the first row. Escape cancels.',
    answers: needed.length > 0 ? [goAhead, takeAlong] : [goAhead],
    sections: [
      {
        label: 'left out',
        icon: 'circle-slash',
        files: leftOut.map(({ path, reason }) => [shorten(path), reason]),
      },
      { label: 'included, so check', icon: 'warning', files: takenRows(({ notes }) => notes.length > 0) },
      { label: 'included', icon: 'file', files: takenRows(({ notes }) => notes.length === 0) },
    ],
  });
}
