/** What reverting one file's receipts would write. Nothing here writes. */
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { holdsPrivateKey } from '../../capture/secrets';
import type { Side } from '../../ledger/model';
import { Refusal } from '../../refusal';
import type { ReadContent } from '../difference';
import { readVersion } from '../disk';
import type { FileTrail } from '../net';
import { runsOf } from '../runs';
import { bytesIn, isLink, isSameVersion, type KnownSide, sideOf, type Version, versionOf } from '../version';
import { UNKNOWN_REASONS } from '../wording';
import type { Outcome, Replacement } from './model';
import { takeBack } from './take-back';

export interface Surroundings {
  guard(path: string): string;
  read: ReadContent;
  maxFileBytes: number;
}

export interface Planned {
  outcome: Exclude<Outcome, { kind: 'refused' }>;
  /** In the order in which to write them. */
  replacements: Replacement[];
}

function known(side: Side): KnownSide {
  if (side.kind === 'unknown')
    throw new Refusal(`its recorded contents are unknown: ${UNKNOWN_REASONS[side.reason]}`);
  return side;
}

function lookAt(name: string, around: Surroundings): Omit<Replacement, 'written'> {
  const path = around.guard(name);
  const replaced = readVersion(path, around.maxFileBytes);
  if (holdsPrivateKey(bytesIn(replaced)))
    throw new Refusal('it now holds a private key, of which no copy is kept');
  const permissions = replaced.kind === 'bytes' && !isLink(replaced) ? statSync(path).mode & 0o7777 : null;
  return { path, replaced, permissions };
}

/** Throws a refusal with the reason if the file has to be left alone. */
export function planFile({ path, previousPath, receipts, last }: FileTrail, around: Surroundings): Planned {
  const version = (side: Side): Version => versionOf(known(side), around.read);
  // Behind an unknown side anywhere, somebody else's edit could hide.
  for (const { before, after } of receipts) [before, after].forEach(known);
  const here = lookAt(path, around);
  const there = previousPath === null ? undefined : lookAt(previousPath, around);
  const isMovedBack = here.replaced.kind === 'absent' && there?.replaced.kind === 'bytes';
  const found = isMovedBack ? there : here;
  const written = runsOf(receipts).reduceRight(
    (now, { before, after }) => takeBack(now, version(before), version(after)),
    found.replaced,
  );

  if (there && !isMovedBack) {
    if (there.replaced.kind !== 'absent') throw new Refusal('conflict: its earlier name is in use again');
    // The copy comes first, so that the file is never gone.
    return planned('rename-back', [
      { ...there, permissions: here.permissions, written },
      { ...here, written: { kind: 'absent' } },
    ]);
  }
  if (isSameVersion(found.replaced, written)) return { outcome: { kind: 'nothing' }, replacements: [] };
  return planned(kindOf(found.replaced, written, version(last.after)), [{ ...found, written }]);
}

/** Takes a revert's own write back, as a revert takes back a session's. */
export function planUndo(saved: Replacement, around: Surroundings): Planned {
  const here = lookAt(saved.path, around);
  const written = takeBack(here.replaced, saved.replaced, saved.written);
  if (isSameVersion(here.replaced, written)) return { outcome: { kind: 'nothing' }, replacements: [] };
  const kind = kindOf(here.replaced, written, saved.written);
  return planned(kind, [
    { ...here, permissions: kind === 'merge' ? here.permissions : saved.permissions, written },
  ]);
}

function kindOf(
  found: Version,
  written: Version,
  expected: Version,
): 'delete' | 'recreate' | 'restore' | 'merge' {
  if (written.kind === 'absent') return 'delete';
  if (found.kind === 'absent') return 'recreate';
  return isSameVersion(found, expected) ? 'restore' : 'merge';
}

function planned(kind: Extract<Outcome, { stamp: string }>['kind'], replacements: Replacement[]): Planned {
  const facts = replacements.map(({ path, replaced, written }) => [path, sideOf(replaced), sideOf(written)]);
  return { outcome: { kind, stamp: hash('sha256', JSON.stringify(facts)) }, replacements };
}
