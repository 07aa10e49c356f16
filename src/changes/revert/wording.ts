import { styleOf } from '../../model/paths';
import type { PlannedFile } from '../../model/revert';

const ACTIONS = {
  restore: 'restore',
  merge: 'restore, keeping later edits',
  delete: 'delete',
  recreate: 'bring back',
  'rename-back': 'rename back to',
};

const DOUBTS = {
  exact: '',
  observed: ' (observed: an unseen writer could have made this change)',
  shared: ' (shared: another session could have made this change)',
};

export const isWrite = ({ outcome }: PlannedFile): boolean => 'stamp' in outcome;

export const isSharedWrite = (file: PlannedFile): boolean => isWrite(file) && file.attribution === 'shared';

/** The note for a file that somebody has renamed since. It leaves out the folders that both paths begin with. */
export function describeNewName(recorded: string, now: string): string {
  const { sep } = styleOf(recorded);
  const [old, current] = [recorded.split(sep), now.split(sep)];
  const firstDifference = old.findIndex((name, index) => name !== current[index]);
  return `renamed from ${old.slice(firstDifference).join(sep)} since`;
}

export function describeOutcome(
  { outcome, previousPath, attribution, notes }: PlannedFile,
  shorten: (path: string) => string,
): string {
  if (outcome.kind === 'refused') return `refused: ${outcome.reason}`;
  if (outcome.kind === 'nothing') return ['already as it was', ...notes].join('; ');
  const target = outcome.kind === 'rename-back' ? ` ${shorten(previousPath ?? '')}` : '';
  // The notes come before the doubt, because the editor cuts a long row short.
  return [ACTIONS[outcome.kind] + target, ...notes].join('; ') + DOUBTS[attribution ?? 'exact'];
}
