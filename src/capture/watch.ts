import type { CapturedSide, UnknownReason } from '../protocol/extensions';
import type { FolderWatch } from './folders/begin';
import { realPathOf } from './real-path';
import { isExcluded, isUnchanged, type Snapshot, takeSnapshot, unknown, withoutContents } from './snapshot';

/** What a call may change, as it was when the call began. Each way of watching is one `kind`. */
export type Watch = PathWatch | FolderWatch;

export interface PathWatch {
  kind: 'paths';
  files: WatchedFile[];
}

interface WatchedFile {
  /** The real path. */
  path: string;
  /** The names that the call used for it. Any of them can make it a secret. */
  aliases: string[];
  before: Snapshot;
}

export interface CaptureRules {
  maxFileBytes: number;
  /** Why the contents of this path must not be read now, if there is a reason. */
  withhold(path: string): UnknownReason | undefined;
}

export interface FoundChange {
  path: string;
  before: CapturedSide;
  after: CapturedSide;
  movedFrom?: string;
  gitOperation?: string;
}

export function watchPaths(names: string[], rules: CaptureRules): PathWatch {
  const files = [...namesByRealPath(names)].map(([path, aliases]) => ({
    path,
    aliases,
    before: read(path, aliases, rules),
  }));
  return { kind: 'paths', files };
}

/**
 * Compares the disk with a watch. `names` are the paths that the call named at its end: one that
 * was not watched has changed from something unknown.
 */
export function findChanges(
  watch: PathWatch | undefined,
  names: string[],
  rules: CaptureRules,
): FoundChange[] {
  const named = namesByRealPath(names);
  const watched = new Map(watch?.files.map((file) => [file.path, file]));

  return [...new Set([...watched.keys(), ...named.keys()])].flatMap((path) => {
    const before = watched.get(path)?.before ?? unknown('not-captured');
    const aliases = [...(watched.get(path)?.aliases ?? []), ...(named.get(path) ?? [])];
    // A file that is a secret on one side is one on both: a key with its header cut off is still a key.
    const after = isExcluded(before)
      ? takeSnapshot(path, rules.maxFileBytes, 'excluded')
      : read(path, aliases, rules);
    if (isUnchanged(before, after)) return [];
    return [{ path, before: (isExcluded(after) ? withoutContents(before) : before).side, after: after.side }];
  });
}

function read(path: string, aliases: string[], rules: CaptureRules): Snapshot {
  const reasons = [path, ...aliases].map((name) => rules.withhold(name));
  return takeSnapshot(path, rules.maxFileBytes, reasons.includes('excluded') ? 'excluded' : reasons[0]);
}

function namesByRealPath(names: string[]): Map<string, string[]> {
  const aliases = new Map<string, string[]>();
  for (const name of names) {
    const path = realPathOf(name);
    aliases.set(path, [...(aliases.get(path) ?? []), name]);
  }
  return aliases;
}
