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

export interface Planned {
  outcome: Exclude<RevertOutcome, { kind: 'refused' }>;
  /** In the order in which to write them. */
  replacements: Replacement[];
}

function known(side: Side): Known<Side> {
  if (side.kind === 'unknown')
    throw new Refusal(`its recorded contents are unknown: ${UNKNOWN_REASONS[side.reason]}`);
  return side;
}

/** Where a folder stands there is no file. Whether one can be written there is a question of its own. */
export const foundAt = (path: string, maxFileBytes: number): Known<FileState> =>
  isFolder(path) ? { kind: 'absent' } : readCurrentState(path, maxFileBytes);

function lookAt(name: string, around: Surroundings): Omit<Replacement, 'written'> {
  const path = around.guard(name);
  const replaced = foundAt(path, around.maxFileBytes);
  if (holdsPrivateKey(bytesOrEmpty(replaced)))
    throw new Refusal('it now holds a private key, of which no copy is kept');
  const permissions = replaced.kind === 'bytes' && !isLink(replaced) ? statSync(path).mode & 0o7777 : null;
  return { path, replaced, permissions };
}

/** Throws a refusal with the reason if the file has to be left alone. */
export function planFile({ path, previousPath, receipts, last }: FileTrail, around: Surroundings): Planned {
  const stateOf = (side: Side): Known<FileState> => stateOfSide(known(side), around.read);
  // Behind an unknown side anywhere, somebody else's edit could hide.
  for (const { before, after } of receipts) [before, after].forEach(known);
  const here = lookAt(path, around);
  const there = previousPath === null ? undefined : lookAt(previousPath, around);
  if (last.after.kind === 'bytes' && !there && receipts[0]?.before.kind === 'bytes' && isFolder(here.path))
    throw new Refusal('it is no longer a file');
  const isMovedBack = here.replaced.kind === 'absent' && there?.replaced.kind === 'bytes';
  const found = isMovedBack ? there : here;
  const written = stretchesOf(receipts).reduceRight(
    (now, { before, after }) => takeBack(now, stateOf(before), stateOf(after)),
    found.replaced,
  );

  if (there && !isMovedBack) {
    if (there.replaced.kind !== 'absent') throw new Refusal('conflict: its earlier name is in use again');
    const copy = { ...there, permissions: here.permissions, written };
    const removal: Replacement = { ...here, written: { kind: 'absent' } };
    // The copy comes first, so that the file is never gone, unless one name is a folder of the other.
    const isInTheWay = isInside(here.path, there.path) || isInside(there.path, here.path);
    return planned('rename-back', isInTheWay ? [removal, copy] : [copy, removal], around);
  }
  if (isIdenticalState(found.replaced, written)) return { outcome: { kind: 'nothing' }, replacements: [] };
  return planned(kindOf(found.replaced, written, stateOf(last.after)), [{ ...found, written }], around);
}

/** Takes a revert's own write back, as a revert takes back a session's. */
export function planFileUndo(saved: Replacement, around: Surroundings): Planned {
  const here = lookAt(saved.path, around);
  const written = takeBack(here.replaced, saved.replaced, saved.written);
  if (isIdenticalState(here.replaced, written)) return { outcome: { kind: 'nothing' }, replacements: [] };
  const kind = kindOf(here.replaced, written, saved.written);
  return planned(
    kind,
    [{ ...here, permissions: kind === 'merge' ? here.permissions : saved.permissions, written }],
    around,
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

function planned(
  kind: Extract<RevertOutcome, { stamp: string }>['kind'],
  replacements: Replacement[],
  { gone }: Surroundings,
): Planned {
  const isGone = (file: string): boolean =>
    gone.has(file) || replacements.some(({ path, written }) => path === file && written.kind === 'absent');
  for (const { path, replaced, written } of replacements) {
    const obstacle = replaced.kind === 'absent' && written.kind === 'bytes' && obstacleAt(path, isGone);
    if (obstacle) throw new Refusal(`conflict: ${obstacle}`);
  }
  const facts = replacements.map(({ path, replaced, written }) => [path, sideOf(replaced), sideOf(written)]);
  return { outcome: { kind, stamp: hash('sha256', JSON.stringify(facts)) }, replacements };
}
