import type { Ledger } from '../ledger/database';
import { isInside } from '../ledger/paths';
import { Refusal } from '../refusal';
import { type FileTrail, ownTrails } from '../review/net';
import { receiptsIn, type Scope } from './scope';

/** What to export or revert. */
export interface Selection extends Scope {
  /** Files or folders, each in the spellings under which it may be recorded. All when left out. */
  paths?: string[][];
  /** One change alone. */
  receipt?: number;
  /** History is never mixed with live recording. It is taken when asked for, or when there is nothing else. */
  imported?: boolean;
}

const namesOf = ({ path, previousPath }: FileTrail): string[] => [path, previousPath ?? path];

export const isNamed = (trail: FileTrail, spellings: readonly string[]): boolean =>
  namesOf(trail).some((name) => spellings.includes(name));

export function selectedTrails(ledger: Ledger, selection: Selection): FileTrail[] {
  let trails = ownTrails(receiptsIn(ledger, selection));
  if (selection.receipt !== undefined) trails = oneChange(trails, selection.receipt);
  if (selection.paths) {
    const all = trails;
    const matches = selection.paths.flatMap((spellings) => {
      const found = all.filter((trail) =>
        namesOf(trail).some((name) => spellings.some((each) => isInside(name, each))),
      );
      if (found.length === 0)
        throw new Refusal(`No change of ${spellings[0] ?? ''} is recorded for this session.`);
      return found;
    });
    trails = [...new Set(matches)];
  }
  const imported = selection.imported ?? trails.every((trail) => trail.first.imported);
  return trails.filter((trail) => trail.first.imported === imported);
}

/** Either half of a rename brings the other with it. */
function oneChange(trails: FileTrail[], id: number): FileTrail[] {
  const receipts = trails.flatMap((trail) => trail.receipts);
  const chosen = receipts.find((receipt) => receipt.id === id);
  if (!chosen) throw new Refusal('That change is not, or no longer, part of this session.');
  const isOtherHalf = ({ call, path, movedFrom, operation }: typeof chosen): boolean =>
    call === chosen.call &&
    ((operation === 'remove' && path === chosen.movedFrom) ||
      (chosen.operation === 'remove' && movedFrom === chosen.path));
  return ownTrails(receipts.filter((receipt) => receipt === chosen || isOtherHalf(receipt)));
}
