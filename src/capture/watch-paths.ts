import type { CapturedSide, UnknownReason } from '../protocol/extensions';
import type { FolderWatch } from './folders/begin';
import { isExcluded, isUnchanged, type Snapshot, takeSnapshot, unknown, withoutContents } from './read-file';
import { realPathOf } from './real-path';

/** What a call may change, as it was when the call began. Each way of watching is one `kind`. */
export type Watch = PathWatch | FolderWatch;

export interface PathWatch {
  kind: 'paths';
  files: WatchedFile[];
  /** The earlier path of each file that the call means to move, by its new one. */
  moves?: Record<string, string>;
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

export function watchPaths(
  names: string[],
  rules: CaptureRules,
  moves: Record<string, string> = {},
): PathWatch {
  const files = [...namesByRealPath(names)].map(([path, aliases]) => ({
    path,
    aliases,
    before: read(path, aliases, rules),
  }));
  const real = Object.entries(moves).map(([to, from]) => [realPathOf(to), realPathOf(from)] as const);
  return { kind: 'paths', files, moves: real.length > 0 ? Object.fromEntries(real) : undefined };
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

  const changes = [...new Set([...watched.keys(), ...named.keys()])].flatMap((path): FoundChange[] => {
    const before = watched.get(path)?.before ?? unknown('not-captured');
    const aliases = [...(watched.get(path)?.aliases ?? []), ...(named.get(path) ?? [])];
    // A file that is a secret on one side is one on both: a key with its header cut off is still a key.
    const after = isExcluded(before)
      ? takeSnapshot(path, rules.maxFileBytes, 'excluded')
      : read(path, aliases, rules);
    if (isUnchanged(before, after)) return [];
    return [{ path, before: (isExcluded(after) ? withoutContents(before) : before).side, after: after.side }];
  });
  for (const change of changes) {
    const from = watch?.moves?.[change.path];
    const source = changes.find(({ path }) => path === from);
    if (source?.after.kind === 'absent' && change.before.kind === 'absent') change.movedFrom = from;
    // A secret stays one under another name.
    if (from !== undefined && isExcluded(watched.get(from)?.before ?? unknown('not-captured')))
      change.after = withoutContents({ side: change.after }).side;
  }
  return changes;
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
