/** What changed in one area since a call began. */
import { join } from 'node:path';
import { ABSENT, type FileState, isSameState, stateWith, unknownState } from '../../model/file-state';
import type { Area, GitMark } from '../../model/watch';
import { isRepository } from '../checkouts/locate';
import { diskSpeller } from '../letter-case';
import { commitsOfNewWork } from '../git/new-commits';
import { withGitOperations } from '../git/operations';
import { firstCommitVisited } from '../git/reflog';
import { stashesOf } from '../git/state';
import { Allowance } from './allowance';
import { type AreaChange, checkTime, type FolderRules, Gap } from './area';
import { recoverCleanFiles } from './clean-files';
import { type DiskFile, diskFileFinder, isUntouched, readDiskFile } from './disk-file';
import { Git, GitUnusable } from './git';
import { type GitSettings, readGitSettings } from './git-settings';
import { type KeptFile, type Manifest, readKept, readManifest } from './kept-files';
import { checkFileCount, isUnder, listByWalking, type Listing, listWithGit } from './listing';
import type { SecretFile } from './secret-copies';
import { snapshotFolder } from './snapshots';
import { modesOf, surveyAfterCall } from './survey';

/** What the areas of one comparison share. */
export interface FolderComparison {
  rules: FolderRules;
  since: number;
  allowance: Allowance;
  /**
   * The paths compared so far. A folder that became a repository during the call is visited twice: as part of its old
   * area, and as a new repository.
   */
  compared: Set<string>;
  /** The stats of each path that the call touched. A file that was clean in git has none from before the call. */
  stats: Map<string, { before?: DiskFile; after?: DiskFile }>;
  /** Every secret file seen during the comparison, changed or not, so that copies of them can be recognised. */
  secrets: SecretFile[];
  gaps: string[];
  /** The commits that were made during the call, by the top of their checkout. */
  commits: Map<string, string[]>;
}

export interface AreaChanges {
  changes: AreaChange[];
  /**
   * The repositories that appeared inside the area during the call, each with the names in it that were ignored before.
   */
  appeared: { name: string; ignored: string[] }[];
}

export function compareArea(area: Area, comparison: FolderComparison): AreaChanges {
  const manifest = readManifest(snapshotFolder(comparison.rules.store, area.root), area.manifest);
  if (!manifest) throw new Gap('The snapshot taken before the call is gone');
  if (diskSpeller()(area.root) !== area.root) throw new Gap('The folder was renamed');
  return area.git
    ? compareRepository(area.root, area.git, manifest, comparison)
    : compareFolder(area.root, manifest, comparison);
}

/**
 * Compares a repository that appeared during the call. In a new worktree only what differs from its first commit is a
 * change; in a clone, every file is.
 */
export function compareNewRepository(
  root: string,
  ignored: string[],
  comparison: FolderComparison,
): AreaChanges {
  const git = new Git(root, comparison.rules);
  const manifest = { files: [], nested: [], ignored };
  let settings: GitSettings;
  try {
    settings = readGitSettings(git);
  } catch (error) {
    if (error instanceof GitUnusable && !git.isLinkedWorktree)
      return compareFolder(root, manifest, comparison);
    throw error;
  }
  const head = git.isLinkedWorktree
    ? (firstCommitVisited(git) ?? listWithGit(git, settings.filters).head)
    : null;
  return compareRepository(
    root,
    { head, modes: modesOf(settings), reflogSize: 0, stash: null, stashes: stashesOf(git) },
    manifest,
    comparison,
  );
}

function compareFolder(root: string, manifest: Manifest, comparison: FolderComparison): AreaChanges {
  const listing = listByWalking(root, comparison.rules);
  return {
    changes: compareNames(root, manifest, listing, () => new Map(), comparison),
    appeared: appearedAmong(listing.nested, manifest),
  };
}

function appearedAmong(nested: string[], manifest: Manifest): AreaChanges['appeared'] {
  const newRepositories = nested.filter((name) => !manifest.nested.includes(name));
  const ignored = new Set(newRepositories.length > 0 ? manifest.ignored : []);
  return newRepositories
    .filter((name) => !isUnder(ignored, `${name}/`))
    .map((name) => ({
      name,
      ignored: manifest.ignored.flatMap((each) =>
        each.startsWith(`${name}/`) ? each.slice(name.length + 1) : [],
      ),
    }));
}

function compareRepository(
  root: string,
  mark: GitMark,
  manifest: Manifest,
  comparison: FolderComparison,
): AreaChanges {
  const { rules, allowance } = comparison;
  if (!isRepository(root))
    throw new Gap('The repository was removed or moved, and with it the record of its files');
  const git = new Git(root, rules);
  const folder = snapshotFolder(rules.store, root);
  const { filters, submodules } = surveyAfterCall(git, folder);
  // Our copy of the old index is used, so that a change that git's conversion hides still shows after a `git add`.
  const listing = listWithGit(git, filters, mark.index && join(folder, mark.index));
  if (listing.head !== mark.head)
    listing.names = listing.names.concat(namesBetween(git, mark.head, listing.head));
  const recoverClean = (names: string[]): Map<string, FileState> =>
    recoverCleanFiles(git, mark, folder, names, allowance);
  const changes = compareNames(root, manifest, listing, recoverClean, comparison);
  const nested = [...listing.nested, ...submodules.filter((name) => isRepository(join(root, name)))];
  const timedMark = { ...mark, since: comparison.since, time: Math.floor(comparison.since / 1000) };
  const commits = commitsOfNewWork(git, timedMark, listing.head);
  if (commits.length > 0) comparison.commits.set(root, commits);
  return {
    changes: withGitOperations(
      git,
      {
        mark: timedMark,
        head: listing.head,
        dirty: new Set(manifest.files.map(([name]) => name)),
      },
      changes,
    ),
    appeared: appearedAmong(nested, manifest),
  };
}

function namesBetween(git: Git, from: string | null, to: string | null): string[] {
  if (from === null || to === null)
    return git.records(['ls-tree', '-r', '-z', '--name-only', from ?? to ?? '']);
  const stat = diskFileFinder();
  const records = git.records([
    'diff-tree',
    '-r',
    '-z',
    '--name-status',
    '--no-renames',
    '--ignore-submodules',
    from,
    to,
  ]);
  // A file that the new commit has but the disk does not is left out. If it had been deleted, `git status` would list
  // it; otherwise it lies outside a sparse checkout.
  return records.filter(
    (name, at) => at % 2 === 1 && (records[at - 1] === 'D' || stat(join(git.root, name))),
  );
}

function compareNames(
  root: string,
  manifest: Manifest,
  listing: Listing,
  recoverClean: (names: string[]) => Map<string, FileState>,
  comparison: FolderComparison,
): AreaChange[] {
  const { rules, since, secrets, compared } = comparison;
  const folder = snapshotFolder(rules.store, root);
  const keptFiles = new Map(manifest.files);
  const ignored = new Set(manifest.ignored);
  const stat = diskFileFinder();
  // When a nested repository loses its .git, its files show up in this area's listing, but they are not new.
  const wasNested = new Set(manifest.nested.map((name) => `${name}/`));
  const unkeptNames = [...new Set(listing.names)].filter(
    (name) => !keptFiles.has(name) && !isUnder(wasNested, name),
  );
  checkFileCount(unkeptNames);
  const hasInvalidUtf8 = (name: string): boolean => name.includes('\uFFFD') && !stat(join(root, name));
  if (unkeptNames.some(hasInvalidUtf8)) comparison.gaps.push(`A file's name is not valid UTF-8 in ${root}`);
  const names = [...keptFiles.keys(), ...unkeptNames.filter((name) => !hasInvalidUtf8(name))];

  const touched = names.flatMap((name) => {
    checkTime(rules);
    const path = join(root, name);
    if (compared.has(path)) return [];
    compared.add(path);
    const [kept, file] = [keptFiles.get(name), stat(path)];
    if (kept?.contents === 'excluded') secrets.push({ ...kept, path });
    if (file && (kept?.contents === 'excluded' || rules.isSecret(path))) secrets.push({ ...file, path });
    if (kept?.settled && file && isUntouched(kept, file)) return [];
    const wasIgnored = kept === undefined && isUnder(ignored, name);
    // A file that was ignored, and was not written during the call, is listed only because the ignore rules changed.
    return wasIgnored && (!file || file.changedAt < since) ? [] : { name, path, kept, file, wasIgnored };
  });

  const cleanStates = recoverClean(touched.flatMap(({ name, kept }) => (kept === undefined ? name : [])));
  return touched.flatMap(({ name, path, kept, file, wasIgnored }) => {
    comparison.stats.set(path, { before: kept ?? undefined, after: file });
    const fallbackBefore = wasIgnored ? unknownState('not-captured') : ABSENT;
    const before = kept === undefined ? (cleanStates.get(name) ?? fallbackBefore) : keptState(folder, kept);
    const after = file ? stateWith(readDiskFile(path, file, rules), file) : ABSENT;
    if (isSameState(before, after)) return [];
    // When a clean file's earlier contents are unknown, only its change time can tell whether this call wrote it.
    if (kept === undefined && before.kind === 'unknown' && file && file.changedAt < since - 2000) return [];
    // A clean file's "before" was already taken from the allowance when it was read from git.
    const { allowance } = comparison;
    return { name, before: kept ? allowance.admit(before) : before, after: allowance.admit(after) };
  });
}

const keptState = (folder: string, file: KeptFile | null): FileState =>
  file ? stateWith(readKept(folder, file), file) : ABSENT;
