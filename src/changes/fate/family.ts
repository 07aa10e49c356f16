/** A file with all its names and all its copies in worktrees: the paths whose receipts make one weave. */
import { receiptsAtPaths, renamePartnersOf } from '../../ledger/query/path-receipts';
import type { Receipt } from '../../model/receipt';
import { textLines } from '../lines/moved-blocks';
import type { FileChange, WeaveSources } from '../lines/weave';
import { removalBehind } from '../trails';
import type { Look } from './look';
import type { Place } from './places';
import { filesNamed } from './repository';

/** A name that many files pass through, such as that of a temporary file, must not join them all. */
const MOST_NAMES = 32;

export interface Family {
  place: Place;
  /** Its names in the repository of `place`, or its paths outside git. */
  names: string[];
  /** Sorted, so that they name the family. */
  paths: string[];
}

export function familyOf(look: Look, place: Place): Family {
  const { places } = look;
  const repository = look.repository(place.repository);
  const tops = places.checkoutsFor(place);
  const members = new Map<string, Place>();
  const add = (member: Place): void => {
    const key = `${member.repository} ${member.name}`;
    if (!members.has(key) && members.size < MOST_NAMES) members.set(key, member);
  };
  const paths = new Set<string>();
  add(place);
  for (const member of members.values()) {
    const own = places.pathsOf(member);
    for (const path of own) paths.add(path);
    for (const partner of renamePartnersOf(look.ledger, own)) {
      paths.add(partner);
      add(places.locate(partner));
    }
    if (!repository || member.repository !== place.repository) continue;
    const unseen = tops.flatMap((top) => look.unseenNamesOf(repository, top, member.name));
    for (const name of [...repository.otherNamesOf(member.name), ...unseen]) add({ ...member, name });
  }
  const names = [...members.values()].flatMap((member) =>
    member.repository === place.repository ? member.name : [],
  );
  return { place, names, paths: [...paths].sort() };
}

/** Oldest first, with each rename as one change. `limit` keeps only the newest receipts. */
export function changesOf(
  look: Look,
  { paths }: Family,
  limit?: number,
): { changes: FileChange[]; isWhole: boolean } {
  const receipts = receiptsAtPaths(look.ledger, paths, limit);
  const byPath = Map.groupBy(receipts, ({ path }) => path);
  const removals = new Map<Receipt, Receipt | undefined>();
  for (const receipt of receipts)
    if (receipt.movedFrom !== null)
      removals.set(receipt, removalBehind(receipt, byPath.get(receipt.movedFrom) ?? []));
  const halves = new Set(removals.values());
  const changes = receipts.flatMap((receipt) =>
    halves.has(receipt) ? [] : { receipt, removal: removals.get(receipt) },
  );
  return { changes, isWhole: receipts.length !== limit };
}

/** The texts that the family's commits since that time brought into it and took out of it. A new file brings none. */
export function textsChangedInCommits(
  look: Look,
  { place, names }: Family,
  since: number,
): Record<'added' | 'removed', Set<string>> {
  const repository = look.repository(place.repository);
  const commits = repository?.commits.filter(({ time }) => time >= since) ?? [];
  const files = commits.flatMap((commit) => filesNamed(commit.files, names));
  repository?.blobs.fetch(files.flatMap(({ from, to }) => [from[0], to]));
  const changed = { added: new Set<string>(), removed: new Set<string>() };
  for (const { from, to } of files) {
    const [before, after] = [from[0], to].map((blob) => {
      const state = repository?.blobs.stateOf(blob);
      return new Set(state?.kind === 'bytes' ? textLines(state.bytes) : []);
    });
    for (const line of before ?? []) if (!after?.has(line)) changed.removed.add(line);
    for (const line of from[0] ? (after ?? []) : []) if (!before?.has(line)) changed.added.add(line);
  }
  return changed;
}

export function weaveSourcesOf(look: Look, family: Family): WeaveSources {
  let removed: Set<string> | undefined;
  return {
    textOf: (path, side) => look.textOf(path, side),
    locate: (path) => look.places.locate(path),
    rootOf: (receipt) => look.rootOf(receipt),
    wasRemovedInCommit: (text) => (removed ??= textsChangedInCommits(look, family, 0).removed).has(text),
  };
}
