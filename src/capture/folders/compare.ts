/** What changed in one area since a call began. */
import { join } from 'node:path';
import { ABSENT, type FileState, isSameState, stateWith, unknownState } from '../../model/file-state';
import type { Area, GitMark } from '../../model/watch';
import { Allowance } from './allowance';
import { type AreaChange, checkTime, type FolderRules, Gap } from './area';
import { recoverCleanFiles } from './clean-files';
import { diskReader, isUntouched, readDiskFile } from './disk-file';
import { Git, GitUnusable, isRepository } from './git';
import { firstCommitVisited, withGitOperations } from './git-operations';
import { type GitSettings, readGitSettings } from './git-settings';
import { type KeptFile, type Manifest, readKept, readManifest } from './kept-files';
import { checkCount, isUnder, listByWalking, type Listing, listWithGit } from './listing';
import type { SecretFile } from './secret-copies';
import { snapshotFolder } from './snapshots';
import { modesOf, surveyAfterCall } from './survey';

/** What the areas of one comparison share. */
export interface FolderComparison {
  rules: FolderRules;
  since: number;
  allowance: Allowance;
  /** A folder that became a repository during the call is met twice: as it was kept, and as a new one. */
  compared: Set<string>;
  /** Gathers the secrets that were met, changed or not. */
  secrets: SecretFile[];
  gaps: string[];
}

export interface AreaChanges {
  changes: AreaChange[];
  /** Repositories inside the area that were not there before, with what had been ignored in their place. */
  appeared: { name: string; ignored: string[] }[];
}

export function compareArea(area: Area, comparison: FolderComparison): AreaChanges {
  const manifest = readManifest(snapshotFolder(comparison.rules.store, area.root), area.manifest);
  if (!manifest) throw new Gap('The snapshot taken before the call is gone');
  return area.git
    ? compareRepository(area.root, area.git, manifest, comparison)
    : compareFolder(area.root, manifest, comparison);
}

/** A new worktree is a copy of what git holds, so only what differs from that is news. A clone is all new. */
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
    { head, modes: modesOf(settings), reflogSize: 0, stash: null },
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
  const fresh = nested.filter((name) => !manifest.nested.includes(name));
  const ignored = new Set(fresh.length > 0 ? manifest.ignored : []);
  return fresh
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
  // Against the old index, a file whose conversion hides a change still shows after the command has added it.
  const listing = listWithGit(git, filters, mark.index && join(folder, mark.index));
  if (listing.head !== mark.head)
    listing.names = listing.names.concat(namesBetween(git, mark.head, listing.head));
  const clean = (names: string[]): Map<string, FileState> =>
    recoverCleanFiles(git, mark, folder, names, allowance);
  const changes = compareNames(root, manifest, listing, clean, comparison);
  const nested = [...listing.nested, ...submodules.filter((name) => isRepository(join(root, name)))];
  return {
    changes: withGitOperations(git, mark, changes, allowance),
    appeared: appearedAmong(nested, manifest),
  };
}

function namesBetween(git: Git, from: string | null, to: string | null): string[] {
  if (from === null || to === null)
    return git.records(['ls-tree', '-r', '-z', '--name-only', from ?? to ?? '']);
  const stat = diskReader();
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
  // A file that git has and does not miss, yet is not on disk, lies outside a sparse checkout.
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
  const kept = new Map(manifest.files);
  const ignored = new Set(manifest.ignored);
  const stat = diskReader();
  // The files of a repository that has lost its .git are not new, although this area never had them.
  const wasNested = new Set(manifest.nested.map((name) => `${name}/`));
  const fresh = [...new Set(listing.names)].filter((name) => !kept.has(name) && !isUnder(wasNested, name));
  checkCount(fresh);
  const isGarbled = (name: string): boolean => name.includes('\uFFFD') && !stat(join(root, name));
  if (fresh.some(isGarbled)) comparison.gaps.push(`A file's name is not valid UTF-8 in ${root}`);
  const names = [...kept.keys(), ...fresh.filter((name) => !isGarbled(name))];

  const touched = names.flatMap((name) => {
    checkTime(rules);
    const path = join(root, name);
    if (compared.has(path)) return [];
    compared.add(path);
    const [was, file] = [kept.get(name), stat(path)];
    const secret = was?.contents === 'excluded' ? was : file && rules.isSecret(path) && file;
    if (secret) secrets.push({ ...secret, path });
    if (was?.settled && file && isUntouched(was, file)) return [];
    const wasIgnored = was === undefined && isUnder(ignored, name);
    // Only the ignore rules changed.
    return wasIgnored && (!file || file.changedAt < since) ? [] : { name, path, was, file, wasIgnored };
  });

  const clean = recoverClean(touched.flatMap(({ name, was }) => (was === undefined ? name : [])));
  return touched.flatMap(({ name, path, was, file, wasIgnored }) => {
    const unseen = wasIgnored ? unknownState('not-captured') : ABSENT;
    const before = was === undefined ? (clean.get(name) ?? unseen) : keptState(folder, was);
    const after = file ? stateWith(readDiskFile(path, file, rules), file) : ABSENT;
    if (isSameState(before, after)) return [];
    // Where git holds a file that we may not read, only the disk's clock says whether this call wrote it.
    if (was === undefined && before.kind === 'unknown' && file && file.changedAt < since - 2000) return [];
    // The bytes of a clean file were counted when git gave them back.
    const { allowance } = comparison;
    return { name, before: was ? allowance.admit(before) : before, after: allowance.admit(after) };
  });
}

const keptState = (folder: string, file: KeptFile | null): FileState =>
  file ? stateWith(readKept(folder, file), file) : ABSENT;
