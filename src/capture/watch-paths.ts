/** Watches the files that an edit names: reads them when the call starts, and compares them when it ends. */
import {
  ABSENT,
  type FileState,
  isExcluded,
  isSameState,
  type UnknownReason,
  unknownState,
  withoutContents,
} from '../model/file-state';
import { type PathWatch, stateAtStart, toWatchedState } from '../model/watch';
import { differsOnlyInCase } from './letter-case';
import { permissionsAt, readFileState } from './read-file';
import { realPathOf } from './real-path';

export interface CaptureRules {
  maxFileBytes: number;
  /** Why the contents of this path must not be read now, if there is a reason. */
  withhold(path: string): UnknownReason | undefined;
}

export interface FoundChange {
  path: string;
  before: FileState;
  after: FileState;
  movedFrom?: string;
  gitOperation?: string;
  restored?: boolean;
  arrived?: boolean;
  permissions?: number;
}

export function watchPaths(
  names: string[],
  rules: CaptureRules,
  moves: Record<string, string> = {},
): PathWatch {
  const files = [...namesByRealPath(names)].map(([path, aliases]) => ({
    path,
    aliases,
    before: toWatchedState(readUnlessWithheld(path, aliases, rules)),
    permissions: permissionsAt(path),
  }));
  const real = Object.entries(moves).map(([to, from]) => [realPathOf(to), realPathOf(from)] as const);
  return { kind: 'paths', files, moves: real.length > 0 ? Object.fromEntries(real) : undefined };
}

/**
 * Compares the disk with a watch. `names` are the paths that the call named at its end. If such a path was not watched,
 * its "before" is unknown.
 */
export function findChanges(
  watch: PathWatch | undefined,
  names: string[],
  rules: CaptureRules,
): FoundChange[] {
  const named = namesByRealPath(names);
  const watched = new Map(watch?.files.map((file) => [file.path, file]));
  const moves = { ...watch?.moves };
  // On a disk that ignores case, a tool that replaces a file may leave it under another spelling. That is a rename.
  const respelled = new Set<string>();
  for (const file of watch?.files ?? []) {
    const path = realPathOf(file.path);
    if (!differsOnlyInCase(path, file.path)) continue;
    respelled.add(file.path);
    watched.set(path, { path, aliases: file.aliases, before: toWatchedState(ABSENT) });
    moves[path] = file.path;
  }

  const beforeOf = (path: string): FileState => {
    const file = watched.get(path);
    return file ? stateAtStart(file) : unknownState('not-captured');
  };

  const changes = [...new Set([...watched.keys(), ...named.keys()])].flatMap((path): FoundChange[] => {
    const before = beforeOf(path);
    const aliases = [...(watched.get(path)?.aliases ?? []), ...(named.get(path) ?? [])];
    // If either side is a secret, both are withheld: a key with its header cut off is still a key.
    const after = isExcluded(before)
      ? readFileState(path, rules.maxFileBytes, 'excluded')
      : readUnlessWithheld(path, aliases, rules);
    const left = respelled.has(path) ? ABSENT : after;
    if (isSameState(before, left)) return [];
    const permissions = watched.get(path)?.permissions;
    return [{ path, before: isExcluded(after) ? withoutContents(before) : before, after: left, permissions }];
  });
  for (const change of changes) {
    const from = moves[change.path];
    const source = changes.find(({ path }) => path === from);
    if (source?.after.kind === 'absent' && change.before.kind === 'absent') change.movedFrom = from;
    // A move from or to a secret's name withholds both of its halves.
    if (from !== undefined && change.after.kind === 'bytes' && isExcluded(beforeOf(from)))
      change.after = unknownState('excluded', { mode: change.after.mode });
    if (source && isExcluded(change.after)) source.before = withoutContents(source.before);
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Most edits change one file, and need no pairing.
  if (changes.length > 1) (require('./renames') as typeof import('./renames')).pairRenames(changes);
  return changes;
}

function readUnlessWithheld(path: string, aliases: string[], rules: CaptureRules): FileState {
  const reasons = [path, ...aliases].map((name) => rules.withhold(name));
  // Linux caches each spelling of a file by itself, so a write shows at once only under the name that it used.
  const name = aliases.findLast((alias) => differsOnlyInCase(alias, path)) ?? path;
  return readFileState(name, rules.maxFileBytes, reasons.includes('excluded') ? 'excluded' : reasons[0]);
}

function namesByRealPath(names: string[]): Map<string, string[]> {
  const aliases = new Map<string, string[]>();
  for (const name of names) {
    const path = realPathOf(name);
    aliases.set(path, [...(aliases.get(path) ?? []), name]);
  }
  return aliases;
}
