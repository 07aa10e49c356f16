/** What reverting one file's receipts would write. Nothing here writes. */
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { readCurrentState } from '../../capture/current-state';
import { holdsPrivateKey } from '../../capture/secrets';
import {
  bytesOrEmpty,
  type FileState,
  isIdenticalState,
  isLink,
  type Known,
  type Side,
} from '../../model/file-state';
import { isInside } from '../../model/paths';
import { Refusal } from '../../model/refusal';
import type { Replacement, RevertOutcome } from '../../model/revert';
import { type ReadContent, sideOf, stateOfSide } from '../../model/side';
import { stretchesOf } from '../lines/stretches';
import type { FileTrail } from '../trails';
import { UNKNOWN_REASONS } from '../wording';
import { isFolder, obstacleAt } from './obstacles';
import { takeBack } from './take-back';

export interface Surroundings {
  guard(path: string): string;
  read: ReadContent;
  maxFileBytes: number;
  /** The files that this revert removes before it comes to the one being planned. */
  gone: Set<string>;
}

export interface FilePlan {
  outcome: Exclude<RevertOutcome, { kind: 'refused' }>;
  /** In the order in which to write them. */
  replacements: Replacement[];
}

function expectKnown(side: Side): Known<Side> {
  if (side.kind === 'unknown')
    throw new Refusal(`its recorded contents are unknown: ${UNKNOWN_REASONS[side.reason]}`);
  return side;
}

/** What the path holds. A folder counts as absent here, and `obstacleAt` decides whether it is in the way. */
export const stateOnDisk = (path: string, maxFileBytes: number): Known<FileState> =>
  isFolder(path) ? { kind: 'absent' } : readCurrentState(path, maxFileBytes);

function readGuarded(name: string, surroundings: Surroundings): Omit<Replacement, 'written'> {
  const path = surroundings.guard(name);
  const replaced = stateOnDisk(path, surroundings.maxFileBytes);
  if (holdsPrivateKey(bytesOrEmpty(replaced)))
    throw new Refusal('it now holds a private key, of which no copy is kept');
  const permissions = replaced.kind === 'bytes' && !isLink(replaced) ? statSync(path).mode & 0o7777 : null;
  return { path, replaced, permissions };
}

/** Throws a refusal with the reason if the file has to be left alone. */
export function planFile(
  { path, previousPath, receipts, last }: FileTrail,
  surroundings: Surroundings,
): FilePlan {
  const stateOf = (side: Side): Known<FileState> => stateOfSide(expectKnown(side), surroundings.read);
  // Every side must be known, because somebody else's edit could hide behind an unknown one.
  for (const { before, after } of receipts) [before, after].forEach(expectKnown);
  const atCurrentName = readGuarded(path, surroundings);
  const atEarlierName = previousPath === null ? undefined : readGuarded(previousPath, surroundings);
  if (
    last.after.kind === 'bytes' &&
    !atEarlierName &&
    receipts[0]?.before.kind === 'bytes' &&
    isFolder(atCurrentName.path)
  )
    throw new Refusal('it is no longer a file');
  const isMovedBack = atCurrentName.replaced.kind === 'absent' && atEarlierName?.replaced.kind === 'bytes';
  const found = isMovedBack ? atEarlierName : atCurrentName;
  const written = stretchesOf(receipts).reduceRight(
    (now, { before, after }) => takeBack(now, stateOf(before), stateOf(after)),
    found.replaced,
  );

  if (atEarlierName && !isMovedBack) {
    if (atEarlierName.replaced.kind !== 'absent')
      throw new Refusal('conflict: its earlier name is in use again');
    const copy = { ...atEarlierName, permissions: atCurrentName.permissions, written };
    const removal: Replacement = { ...atCurrentName, written: { kind: 'absent' } };
    // The copy comes first, so that the file is never gone, unless one name is a folder of the other.
    const isInTheWay =
      isInside(atCurrentName.path, atEarlierName.path) || isInside(atEarlierName.path, atCurrentName.path);
    return stampedPlan('rename-back', isInTheWay ? [removal, copy] : [copy, removal], surroundings);
  }
  if (isIdenticalState(found.replaced, written)) return { outcome: { kind: 'nothing' }, replacements: [] };
  return stampedPlan(
    kindOf(found.replaced, written, stateOf(last.after)),
    [{ ...found, written }],
    surroundings,
  );
}

/** Plans the undo of one file: it takes the revert's write back, just as a revert takes back a session's change. */
export function planFileUndo(saved: Replacement, surroundings: Surroundings): FilePlan {
  const atCurrentName = readGuarded(saved.path, surroundings);
  const written = takeBack(atCurrentName.replaced, saved.replaced, saved.written);
  if (isIdenticalState(atCurrentName.replaced, written))
    return { outcome: { kind: 'nothing' }, replacements: [] };
  const kind = kindOf(atCurrentName.replaced, written, saved.written);
  return stampedPlan(
    kind,
    [
      {
        ...atCurrentName,
        permissions: kind === 'merge' ? atCurrentName.permissions : saved.permissions,
        written,
      },
    ],
    surroundings,
  );
}

function kindOf(
  found: Known<FileState>,
  written: Known<FileState>,
  expected: Known<FileState>,
): 'delete' | 'recreate' | 'restore' | 'merge' {
  if (written.kind === 'absent') return 'delete';
  if (found.kind === 'absent') return 'recreate';
  return isIdenticalState(found, expected) ? 'restore' : 'merge';
}

/** Refuses if something is in the way of a file that has to be created. Otherwise it stamps the plan. */
function stampedPlan(
  kind: Extract<RevertOutcome, { stamp: string }>['kind'],
  replacements: Replacement[],
  { gone }: Surroundings,
): FilePlan {
  const isGone = (file: string): boolean =>
    gone.has(file) || replacements.some(({ path, written }) => path === file && written.kind === 'absent');
  for (const { path, replaced, written } of replacements) {
    const obstacle = replaced.kind === 'absent' && written.kind === 'bytes' && obstacleAt(path, isGone);
    if (obstacle) throw new Refusal(`conflict: ${obstacle}`);
  }
  const facts = replacements.map(({ path, replaced, written }) => [path, sideOf(replaced), sideOf(written)]);
  return { outcome: { kind, stamp: hash('sha256', JSON.stringify(facts)) }, replacements };
}
