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

export function describeOutcome(
  { outcome, previousPath, attribution, notes }: PlannedFile,
  shorten: (path: string) => string,
): string {
  if (outcome.kind === 'refused') return `refused: ${outcome.reason}`;
  if (outcome.kind === 'nothing') return ['already as it was', ...notes].join('; ');
  const target = outcome.kind === 'rename-back' ? ` ${shorten(previousPath ?? '')}` : '';
  return [ACTIONS[outcome.kind] + target + DOUBTS[attribution ?? 'exact'], ...notes].join('; ');
}
