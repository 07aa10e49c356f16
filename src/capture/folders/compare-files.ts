/** Finds which of an area's files a call touched, and reads their two sides for as long as there is time. */
import { join } from 'node:path';
import { ABSENT, type FileState, isSameState, stateWith, unknownState } from '../../model/file-state';
import { slicesOf } from '../../model/maps';
import { inBatches } from './allowance';
import { type AreaChange, outOfTime, snapshotFolder } from './area';
import type { CleanFiles } from './clean-files';
import type { FolderComparison } from './comparison';
import { gapOfCrowds, type AreaListing, leaveOutAtEnd, type TrackedNames } from './crowds/leave-out';
import { type DiskFile, diskFileFinder, isUntouched, readDiskFile } from './disk-file';
import { type KeptFile, type Manifest, readKept } from './kept-files';
import { isUnder } from '../git/status';

/** What git knows about an area's files. */
export interface FilesInGit {
  /** In the commit that was checked out when the call began. */
  committed: TrackedNames;
  /** Those, and the ones that are in the index now. */
  tracked: TrackedNames;
  clean(names: string[]): CleanFiles;
}

interface TouchedFile {
  name: string;
  path: string;
  /** Null if the name held no file at the call's start, and undefined if it was not listed then. */
  kept: KeptFile | null | undefined;
  file: DiskFile | undefined;
  wasIgnored: boolean;
}

/** How often the machine's speed is taken while files are looked at. */
const FILES_IN_A_MEASURE = 500;

const NO_NAMES: ReadonlySet<string> = new Set();

export function compareFiles(
  root: string,
  manifest: Manifest,
  listing: AreaListing,
  git: FilesInGit | undefined,
  comparison: FolderComparison,
): AreaChange[] {
  const keptFiles = new Map(manifest.files);
  // When a nested repository loses its .git, its files show up in this area's listing, but they are not new.
  const wasNested = new Set(manifest.nested.map((name) => `${name}/`));
  const unkept = [...new Set(listing.names)].filter(
    (name) => !keptFiles.has(name) && !isUnder(wasNested, name),
  );
  const { committed, tracked } = git ?? { committed: () => NO_NAMES, tracked: () => NO_NAMES };
  const known = { earlier: manifest.crowds ?? [], committed, tracked };
  const { names, unobserved } = leaveOutAtEnd(root, unkept, listing, known, comparison.rules);
  if (unobserved.length > 0) comparison.gaps.push(gapOfCrowds(root, unobserved));

  const stat = diskFileFinder();
  const hasInvalidUtf8 = (name: string): boolean => name.includes('\uFFFD') && !stat(join(root, name));
  if (names.some(hasInvalidUtf8)) comparison.gaps.push(`A file's name is not valid UTF-8 in ${root}`);
  const newNames = names.filter((name) => !hasInvalidUtf8(name));
  // Git is asked first, as no file can be listed without knowing whether it was there before.
  const clean = git?.clean(newNames);
  const touched = touchedAmong(
    root,
    [...keptFiles.keys(), ...newNames],
    keptFiles,
    new Set(manifest.ignored),
    comparison,
  );
  return readChanges(snapshotFolder(comparison.rules.store, root), touched, { clean, tracked }, comparison);
}

function touchedAmong(
  root: string,
  names: string[],
  keptFiles: ReadonlyMap<string, KeptFile | null>,
  ignored: ReadonlySet<string>,
  { rules, since, secrets, compared, allowance, gaps }: FolderComparison,
): TouchedFile[] {
  const stat = diskFileFinder();
  const touched: TouchedFile[] = [];
  let namesLeft = names.length;
  const lookAt = (name: string): void => {
    if (!allowance.hasTime()) return;
    namesLeft--;
    const path = join(root, name);
    if (compared.has(path)) return;
    compared.add(path);
    const [kept, file] = [keptFiles.get(name), stat(path)];
    if (kept?.contents === 'excluded') secrets.add({ ...kept, path });
    if (file && (kept?.contents === 'excluded' || rules.isSecret(path))) secrets.add({ ...file, path });
    if (kept === null ? !file : kept?.settled && file && isUntouched(kept, file)) return;
    const wasIgnored = kept === undefined && isUnder(ignored, name);
    // A file that was ignored, and was not written during the call, is listed only because the ignore rules changed.
    if (wasIgnored && (!file || file.changedAt < since)) return;
    touched.push({ name, path, kept, file, wasIgnored });
    allowance.countChange();
  };
  for (const slice of slicesOf(names, FILES_IN_A_MEASURE))
    allowance.measuring(() => {
      slice.forEach(lookAt);
    });
  if (namesLeft > 0) {
    // The remaining files may be secrets, whose copies could then not be recognised.
    allowance.endReading();
    gaps.push(`${outOfTime(rules).message} before ${namesLeft} files were compared in ${root}`);
  }
  return touched;
}

/** Tracked files are read first, and the smallest first. The changes keep the order of `touched`. */
function readChanges(
  folder: string,
  touched: TouchedFile[],
  git: { clean?: CleanFiles; tracked: TrackedNames },
  comparison: FolderComparison,
): AreaChange[] {
  const { rules, allowance } = comparison;
  const { clean } = git;
  const toRead = (size = 0): number => (size > rules.maxFileBytes ? 0 : size);
  const sized = touched.map((each) => ({
    each,
    size: toRead(each.kept?.size ?? clean?.sizeOf(each.name)) + toRead(each.file?.size),
  }));
  const tracked = inBatches(sized).length > 1 && allowance.hasTimeToRead(0) ? git.tracked() : NO_NAMES;
  const rank = ({ name }: TouchedFile): number => (tracked.has(name) ? 0 : 1);
  sized.sort((a, b) => rank(a.each) - rank(b.each) || a.size - b.size);

  const changes = new Map<TouchedFile, AreaChange | undefined>();
  for (const batch of inBatches(sized)) {
    let bytes = 0;
    const readable = new Set(
      batch.flatMap(({ each, size }) => (allowance.hasTimeToRead((bytes += size)) ? each.name : [])),
    );
    const cleanStates = clean?.read(
      batch.map(({ each }) => each.name),
      readable,
    );
    allowance.measuring(() => {
      for (const { each } of batch)
        changes.set(
          each,
          changeOf(folder, each, cleanStates?.get(each.name), readable.has(each.name), comparison),
        );
    });
  }
  return touched.flatMap((each) => changes.get(each) ?? []);
}

function changeOf(
  folder: string,
  { name, path, kept, file, wasIgnored }: TouchedFile,
  cleanState: FileState | undefined,
  mayRead: boolean,
  { rules, since, allowance, stats }: FolderComparison,
): AreaChange | undefined {
  stats.set(path, { before: kept ?? undefined, after: file });
  const unkeptState = cleanState ?? (wasIgnored ? unknownState('not-captured') : ABSENT);
  const before = kept ? stateWith(readKept(folder, kept, mayRead), kept) : unkeptState;
  const after = file ? stateWith(readDiskFile(path, file, rules, mayRead), file) : ABSENT;
  if (isSameState(before, after)) return undefined;
  // When a clean file's earlier contents are unknown, only its change time can tell whether this call wrote it.
  if (kept === undefined && before.kind === 'unknown' && file && file.changedAt < since - 2000)
    return undefined;
  // A clean file's "before" was already taken from the allowance when it was read from git.
  const change = { name, before: kept ? allowance.admit(before) : before, after: allowance.admit(after) };
  for (const side of [change.before, change.after]) allowance.countIfBinary(side);
  return change;
}
