/** Finds the files, with their receipts, that a `Selection` names. */
import type { Ledger } from '../ledger/database/ledger';
import { styleOf } from '../model/paths';
import { Refusal } from '../model/refusal';
import type { Selection } from '../model/scope';
import { receiptsIn } from './scope';
import { type FileTrail, ownTrails } from './trails';

const namesOf = ({ path, previousPath }: FileTrail): string[] => [path, previousPath ?? path];

export const isNamed = (trail: FileTrail, spellings: readonly string[]): boolean =>
  namesOf(trail).some((name) => spellings.includes(name));

export function selectedTrails(ledger: Ledger, selection: Selection): FileTrail[] {
  let trails = ownTrails(receiptsIn(ledger, selection));
  if (selection.receipt !== undefined) trails = trailsOfOneChange(trails, selection.receipt);
  if (selection.paths) {
    const under = indexByPathAndFolder(trails);
    const matches = selection.paths.flatMap((spellings) => {
      const found = spellings.flatMap((each) => under.get(each) ?? []);
      if (found.length === 0)
        throw new Refusal(`No change of ${spellings[0] ?? ''} is recorded for this session.`);
      return found;
    });
    trails = [...new Set(matches)];
  }
  const imported = selection.imported ?? trails.every((trail) => trail.first.imported);
  return trails.filter((trail) => trail.first.imported === imported);
}

/** Indexes each trail by its current and earlier path, and by every folder above those. */
function indexByPathAndFolder(trails: FileTrail[]): Map<string, FileTrail[]> {
  const under = new Map<string, FileTrail[]>();
  for (const trail of trails) {
    const names = new Set(namesOf(trail));
    for (const name of names) {
      names.add(styleOf(name).dirname(name));
      const found = under.get(name) ?? [];
      found.push(trail);
      under.set(name, found);
    }
  }
  return under;
}

/** The trail of one receipt alone. If the receipt is half of a rename, the other half is included. */
function trailsOfOneChange(trails: FileTrail[], id: number): FileTrail[] {
  const receipts = trails.flatMap((trail) => trail.receipts);
  const chosen = receipts.find((receipt) => receipt.id === id);
  if (!chosen) throw new Refusal('That change is not, or no longer, part of this session.');
  const isOtherHalf = ({ call, path, movedFrom, operation }: typeof chosen): boolean =>
    call === chosen.call &&
    ((operation === 'remove' && path === chosen.movedFrom) ||
      (chosen.operation === 'remove' && movedFrom === chosen.path));
  return ownTrails(receipts.filter((receipt) => receipt === chosen || isOtherHalf(receipt)));
}
