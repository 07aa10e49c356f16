/** What changed in one area since a call began. */
import { join } from 'node:path';
import { snapshotFolder } from '../snapshot-folders';
import { checkTime, Gap, type Area, type FolderRules, type GitMark } from './area';
import { recoverCleanFiles } from './clean-files';
import { diskReader, isUntouched, readDiskFile, type DiskFile } from './disk-file';
import { Git, isRepository } from './git';
import { withGitOperations } from './git-operations';
import { readKept, readManifest, type KeptFile, type Manifest } from './kept-files';
import { checkCount, listByWalking, listWithGit, type Listing } from './listing';
import { isSameState, type Allowance, type State, type Step } from './state';
import { submodulesNow } from './survey';

/** What the areas of one comparison share. */
export interface Comparison {
  rules: FolderRules;
  since: number;
  allowance: Allowance;
  /** A folder that became a repository during the call is met twice: as it was kept, and as a new one. */
  compared: Set<string>;
  /** Gathers the secrets that were met, changed or not. */
  secrets: { path: string; size: number; fingerprint: string }[];
}

export interface AreaChanges {
  steps: Step[];
  /** Repositories inside the area that were not there before. */
  appeared: string[];
}

export function compareArea(area: Area, comparison: Comparison): AreaChanges {
  const manifest = readManifest(snapshotFolder(comparison.rules.store, area.root), area.manifest);
  if (!manifest) throw new Gap('The snapshot taken before the call is gone');
  return area.git
    ? compareRepository(area.root, area.git, manifest, comparison)
    : compareFolder(area.root, manifest, comparison);
}

const NOTHING: Manifest = { files: [], nested: [], ignored: [] };

/** A new worktree is a copy of what git holds, so only what differs from that is news. A clone is all new. */
export function compareNewRepository(root: string, comparison: Comparison): AreaChanges {
  const git = new Git(root, comparison.rules);
  const mark = { head: null, tracksModes: process.platform !== 'win32', reflogSize: 0, stash: null };
  if (git.isLinkedWorktree)
    return compareRepository(root, { ...mark, ...startOfWorktree(git) }, NOTHING, comparison);
  return compareRepository(root, mark, NOTHING, comparison);
}

function startOfWorktree(git: Git): Pick<GitMark, 'head'> {
  const visited = git.bytes(['log', '--walk-reflogs', '--format=%H', 'HEAD']).toString().trim().split('\n');
  return { head: visited.at(-1) || listWithGit(git).head };
}

function compareFolder(root: string, manifest: Manifest, comparison: Comparison): AreaChanges {
  const listing = listByWalking(root, comparison.rules);
  return {
    steps: compareNames(root, manifest, listing, () => new Map(), comparison),
    appeared: listing.nested.filter((name) => !manifest.nested.includes(name)),
  };
}

function compareRepository(
  root: string,
  mark: GitMark,
  manifest: Manifest,
  comparison: Comparison,
): AreaChanges {
  const { rules, allowance } = comparison;
  if (!isRepository(root))
    throw new Gap('The repository was removed or moved, and with it the record of its files');
  const git = new Git(root, rules);
  const folder = snapshotFolder(rules.store, root);
  // Against the old index, a file whose conversion hides a change still shows after the command has added it.
  const listing = listWithGit(git, mark.index && join(folder, mark.index));
  if (listing.head !== mark.head)
    listing.names = listing.names.concat(namesBetween(git, mark.head, listing.head));
  const clean = (names: string[]): Map<string, State> =>
    recoverCleanFiles(git, mark, folder, names, allowance);
  const steps = compareNames(root, manifest, listing, clean, comparison);
  const nested = [...listing.nested, ...submodulesNow(git, folder)];
  return {
    steps: withGitOperations(git, mark, steps, allowance),
    appeared: nested.filter((name) => !manifest.nested.includes(name) && isRepository(join(root, name))),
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
  recoverClean: (names: string[]) => Map<string, State>,
  comparison: Comparison,
): Step[] {
  const { rules, since, secrets, compared } = comparison;
  const folder = snapshotFolder(rules.store, root);
  const kept = new Map(manifest.files);
  const ignored = new Set(manifest.ignored);
  const stat = diskReader();
  const names = [...new Set([...kept.keys(), ...listing.names])];
  checkCount(names.slice(kept.size));

  const touched = names.flatMap((name) => {
    checkTime(rules);
    const path = join(root, name);
    if (compared.has(path)) return [];
    compared.add(path);
    const [was, file] = [kept.get(name), stat(path)];
    const secret = was?.contents === 'excluded' ? was : file && rules.withhold(path) === 'excluded' && file;
    if (secret) secrets.push({ ...secret, path });
    if (was?.settled && file && isUntouched(was, file)) return [];
    const wasIgnored = was === undefined && isUnder(ignored, name);
    // Only the ignore rules changed.
    return wasIgnored && (!file || file.changedAt < since) ? [] : { name, path, was, file, wasIgnored };
  });

  const clean = recoverClean(touched.flatMap(({ name, was }) => (was === undefined ? name : [])));
  return touched.flatMap(({ name, path, was, file, wasIgnored }) => {
    const unseen: State = wasIgnored ? { contents: 'not-captured' } : null;
    const before = was === undefined ? (clean.get(name) ?? unseen) : keptState(folder, was);
    const after = diskState(path, file, comparison);
    if (isSameState(before, after)) return [];
    // Where git holds a file that we may not read, only the disk's clock says whether this call wrote it.
    if (was === undefined && typeof before?.contents === 'string' && file && file.changedAt < since - 2000)
      return [];
    if (was && typeof before?.contents === 'object' && !comparison.allowance.take(was.size))
      before.contents = 'not-captured';
    if (typeof after?.contents === 'object' && !comparison.allowance.take(after.contents.length))
      after.contents = 'not-captured';
    return { name, before, after };
  });
}

function isUnder(ignored: Set<string>, name: string): boolean {
  for (let slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
    if (ignored.has(name.slice(0, slash + 1))) return true;
  }
  return ignored.has(name);
}

function keptState(folder: string, file: KeptFile | null): State {
  return file && { contents: readKept(folder, file), mode: file.mode, fingerprint: file.fingerprint };
}

function diskState(path: string, file: DiskFile | undefined, { rules }: Comparison): State {
  return file
    ? { contents: readDiskFile(path, file, rules), mode: file.mode, fingerprint: file.fingerprint }
    : null;
}
