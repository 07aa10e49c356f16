/**
 * Records the files and folders that a person creates, copies, renames or deletes in the editor, so that, like a save,
 * this is not attributed to an agent's call that was open meanwhile.
 */
import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MOST_FILES, snapshotFolder } from '../capture/folders/area';
import { diskFileFinder } from '../capture/folders/disk-file';
import { readManifest } from '../capture/folders/kept-files';
import { type SecretFile, SecretFiles } from '../capture/folders/secret-copies';
import { readFileState } from '../capture/read-file';
import { realPathOf } from '../capture/real-path';
import {
  ABSENT,
  bytesIn,
  type FileState,
  isExcluded,
  stateWith,
  unknownState,
  withoutContents,
} from '../model/file-state';
import type { OpenCall } from '../model/open-call';
import { isInside } from '../model/paths';
import { currentOpenCalls } from '../store/open-calls-cache';
import type { Store } from '../store/paths';
import { readSettings } from '../store/settings';
import { foldersOf } from './events/call-events';
import { byStoreClock, checkAwaitedSaves, deliverPersonChanges, secretTestOf, watches } from './person-saves';
import { endRewriteWatches } from './rewrites-before-save';

/** The editor waits while we read. Files past these limits are only named, which makes their changes `shared`. */
export const MOST_FILES_READ = 2000;
const MOST_BYTES_READ = 32 * 1024 * 1024;
/** Inside a folder these would use up the limits, and calls as good as never watch them. */
const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);

/** A deletion has only `from`, a creation or a copy only `to`, and a rename both. Each may be a file or a folder. */
export interface Move {
  from?: string;
  to?: string;
}

export interface FileOperation {
  /** With the folders above them resolved. */
  moves: Move[];
  /** By the store's clock. */
  since: Date;
  /** The calls that were open at the start. */
  calls: readonly OpenCall[];
  /** The watched files at or below the paths. */
  before: Map<string, FileState>;
  /** The old spellings of paths that change only their case, on a disk that ignores it. They still lead to the file. */
  respelled: Set<string>;
}

/** Call it just before the editor acts. Undefined if no call is open, and then there is nothing to report. */
export function beginFileOperation(store: Store, named: Move[], wallTime: Date): FileOperation | undefined {
  const since = byStoreClock(store, wallTime);
  checkAwaitedSaves(store, since);
  endRewriteWatches(
    store,
    named.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
    since,
  );
  const calls = currentOpenCalls(store);
  if (calls.length === 0) return undefined;
  const moves = named.map(({ from, to }) => ({ from: from && entryPathOf(from), to: to && entryPathOf(to) }));
  const respelled = new Set(moves.filter(onlyRespells).flatMap(({ from }) => from ?? []));
  const paths = moves.flatMap(({ from, to }) => (from && respelled.has(from) ? [from] : [from, to]));
  return { moves, since, calls, respelled, before: readWatchedFiles(store, paths, calls) };
}

/** Call it once the editor has acted. */
export function reportFileOperation(store: Store, operation: FileOperation, wallTime: Date): void {
  const { moves, since, calls, before, respelled } = operation;
  const paths = moves.flatMap(({ from, to }) => (from && respelled.has(from) ? [to] : [to, from]));
  const after = readWatchedFiles(store, paths, calls);
  withholdMovedSecrets(operation, after);
  withholdCopiedSecrets(new SecretFiles(secretsSeenBy(store, calls)), after);
  const changes = [...new Set([...before.keys(), ...after.keys()])].map((path) => ({
    path,
    before: before.get(path) ?? ABSENT,
    after: after.get(path) ?? ABSENT,
  }));
  const now = byStoreClock(store, wallTime);
  deliverPersonChanges(store, changes, since, now);
  checkAwaitedSaves(store, now);
}

/** Unlike a save, these operations act on a symlink itself, so only the folders above it are resolved. */
const entryPathOf = (name: string): string => join(realPathOf(dirname(name)), basename(name));

function onlyRespells({ from, to }: Move): boolean {
  if (from === undefined || from.toLowerCase() !== to?.toLowerCase()) return false;
  const hasOwnEntry = readdirSync(dirname(to)).includes(basename(to));
  return !hasOwnEntry && lstatSync(to, { throwIfNoEntry: false }) !== undefined;
}

/** A secret is one under both of its names. */
function withholdMovedSecrets({ moves, before }: FileOperation, after: Map<string, FileState>): void {
  const targets = new Map(moves.map(({ from, to }) => [from, to]));
  for (const [path, old] of before) {
    let moved = path;
    while (!targets.has(moved) && dirname(moved) !== moved) moved = dirname(moved);
    const newPath = targets.get(moved)?.concat(path.slice(moved.length));
    const current = newPath === undefined ? undefined : after.get(newPath);
    if (newPath === undefined || !current || !(isExcluded(old) || isExcluded(current))) continue;
    before.set(path, withoutContents(old));
    after.set(newPath, withoutContents(current));
  }
}

/** The editor does not say what a copy was made from, so each new file is compared with the known secrets. */
function withholdCopiedSecrets(secrets: SecretFiles, after: Map<string, FileState>): void {
  for (const [path, state] of after) {
    if (state.kind === 'bytes' && secrets.hasCopy(state.bytes, state.fingerprint))
      after.set(path, withoutContents(state));
  }
}

function secretsSeenBy(store: Store, calls: readonly OpenCall[]): SecretFile[] {
  const areas = calls.flatMap(({ watch }) => (watch?.kind === 'folders' ? watch.areas : []));
  return areas.flatMap(({ root, manifest }) =>
    (readManifest(snapshotFolder(store, root), manifest)?.files ?? []).flatMap(([name, file]) =>
      file?.contents === 'excluded' ? { ...file, path: join(root, name) } : [],
    ),
  );
}

function readWatchedFiles(
  store: Store,
  paths: (string | undefined)[],
  calls: readonly OpenCall[],
): Map<string, FileState> {
  const { secretPatterns, maxFileBytes } = readSettings(store);
  const isSecret = secretTestOf(store, calls, secretPatterns);
  const stat = diskFileFinder();
  const states = new Map<string, FileState>();
  let bytesLeft = MOST_BYTES_READ;
  for (const path of watchedPathsBelow(
    paths.filter((each) => each !== undefined),
    calls,
  )) {
    const file = stat(path);
    if (!file) continue;
    const withheld = isSecret(path) ? 'excluded' : undefined;
    let state: FileState;
    if (states.size >= MOST_FILES_READ || bytesLeft <= 0) state = unknownState(withheld ?? 'not-captured');
    else if (file.mode === 'symlink') state = stateWith(withheld ?? readlinkSync(path, 'buffer'), file);
    else state = readFileState(path, maxFileBytes, withheld);
    bytesLeft -= bytesIn(state)?.length ?? 0;
    states.set(path, state);
  }
  return states;
}

/** Nearest first, and no more than a call could compare. */
function watchedPathsBelow(tops: string[], calls: readonly OpenCall[]): string[] {
  const isWatched = (path: string): boolean => calls.some((call) => watches(call, path));
  const watchedPlaces = calls.flatMap((call) =>
    call.watch?.kind === 'paths' ? call.watch.files.map(({ path }) => path) : (foldersOf(call) ?? []),
  );
  const leadsToWatched = (path: string): boolean =>
    isWatched(path) || watchedPlaces.some((place) => isInside(place, path));
  const paths = tops.filter(leadsToWatched);
  for (const path of paths) {
    for (const name of namesInFolder(path)) {
      if (paths.length >= MOST_FILES) return paths.filter(isWatched);
      if (!SKIPPED_FOLDERS.has(name) && leadsToWatched(join(path, name))) paths.push(join(path, name));
    }
  }
  return paths.filter(isWatched);
}

/** Empty for a file, a symlink, and a folder that is gone or that we may not read. */
function namesInFolder(path: string): string[] {
  try {
    return lstatSync(path).isDirectory() ? readdirSync(path).sort() : [];
  } catch {
    return [];
  }
}
