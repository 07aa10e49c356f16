/**
 * Lists the files of an area that git cannot vouch for, and that we compare ourselves. Names are relative and use `/`.
 */
import { type Dirent, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Ignore } from 'ignore';
import { nameWithin } from '../../model/paths';
import type { GitMark } from '../../model/watch';
import { isRepository } from '../checkouts/locate';
import { isUnder, readStatus } from '../git/status';
import { diskSpeller, withoutCase } from '../letter-case';
import { watchedStatus } from '../watcher/watched-status';
import { checkTime, type FolderRules, Gap, MOST_FILES } from './area';
import { type Git } from './git';

export interface Listing {
  names: string[];
  /** Folders that are repositories of their own. */
  nested: string[];
  /** Left out as ignored. A folder ends in `/`. */
  ignored: string[];
}

/**
 * Lists what differs from HEAD. Ignored secrets are listed too, because a command that wrote one must not be stored.
 */
export function listWithGit(
  git: Git,
  filters: string[],
  index?: string,
): Listing & Pick<GitMark, 'head' | 'scannedAt'> {
  const listing = {
    names: [] as string[],
    nested: [] as string[],
    ignored: [] as string[],
    head: null as string | null,
  };
  const store = nameWithin(git.root, git.rules.store.root)?.concat('/');
  const { watcher } = git.rules;
  const { records, scannedAt } = watcher
    ? watchedStatus(watcher, git, { filters, index })
    : { records: readStatus(git, { filters, index }) };
  for (const record of records) {
    const [kind, name] = [record.charAt(0), record.slice(1)];
    const isFolder = name.endsWith('/');
    if (kind === '#') listing.head = name;
    else if (store !== undefined && name.startsWith(store)) continue;
    else if (kind === '!' && (isFolder || !git.rules.isSecret(join(git.root, name))))
      listing.ignored.push(name);
    else if (isFolder) listing.nested.push(name.slice(0, -1));
    else listing.names.push(name);
  }
  const ignoresCase = existsSync(join(git.root, '.GIT'));
  if (ignoresCase) listing.names = listing.names.concat(respelledFiles(git, index));
  return { ...listing, scannedAt };
}

/**
 * The tracked files that the disk has in another case than the index, each under both names. `git status` finds such a
 * file under its old name, and takes it for unchanged.
 */
function respelledFiles(git: Git, index: string | undefined): string[] {
  const args = ['-c', 'core.ignorecase=false', 'ls-files', '-z', '-t', '--cached', '--others', '--directory'];
  const records = git.records(args, { index });
  const untracked = new Set(
    records.flatMap((record) => (record.startsWith('?') ? withoutCase(record.slice(2)) : [])),
  );
  if (untracked.size === 0) return [];
  const spell = diskSpeller();
  return records.flatMap((record) => {
    const name = record.slice(2);
    if (record.startsWith('?') || !isUnder(untracked, withoutCase(name))) return [];
    const onDisk = nameWithin(git.root, spell(join(git.root, name))) ?? name;
    return onDisk === name ? [] : [name, onDisk];
  });
}

/** Without git to say what is ignored, these folders are assumed to hold nothing that a person wrote. */
const NEVER_WALKED = new Set(['.git', '.hg', '.svn', '.jj', 'node_modules', '__pycache__', '.venv']);

interface IgnoreFile {
  prefix: string;
  rules: Ignore;
}

/** Every file, honouring .gitignore files as git would. `mayEnter` is asked before each folder, with the names so far. */
export function listByWalking(
  root: string,
  rules: FolderRules,
  mayEnter?: (prefix: string, names: string[]) => boolean,
): Listing {
  const listing: Listing = { names: [], nested: [], ignored: [] };
  const pending = [{ prefix: '', ignoreFiles: [] as IgnoreFile[] }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    checkTime(rules);
    const { prefix } = next;
    if (mayEnter?.(prefix, listing.names) === false) continue;
    const entries = entriesOf(join(root, prefix));
    if (!entries) {
      listing.ignored.push(prefix);
      continue;
    }
    const hasRules = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
    const ignoreFiles = hasRules ? [readIgnoreFile(root, prefix), ...next.ignoreFiles] : next.ignoreFiles;
    for (const entry of entries) {
      const name = prefix + entry.name;
      const path = join(root, name);
      if (NEVER_WALKED.has(entry.name) || path === rules.store.root) continue;
      if (!entry.isDirectory()) {
        (isIgnored(ignoreFiles, name) && !rules.isSecret(path) ? listing.ignored : listing.names).push(name);
      } else if (isIgnored(ignoreFiles, `${name}/`)) listing.ignored.push(`${name}/`);
      else if (isRepository(path)) listing.nested.push(name);
      else pending.push({ prefix: `${name}/`, ignoreFiles });
    }
    if (!mayEnter) checkFileCount(listing.names);
  }
  return listing;
}

export function checkFileCount(names: readonly string[], most = MOST_FILES): void {
  if (names.length > most) throw new Gap(`More than ${most} files would have to be compared one by one`);
}

/**
 * Undefined for a folder that is gone or that we may not read. This user's commands cannot have changed files there.
 */
function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

function readIgnoreFile(root: string, prefix: string): IgnoreFile {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a folder without git needs it.
  const ignore = require('ignore') as typeof import('ignore');
  const text = new TextDecoder().decode(readFileSync(join(root, prefix, '.gitignore')));
  return { prefix, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) };
}

/** The nearest .gitignore that has a matching rule decides. */
function isIgnored(ignoreFiles: IgnoreFile[], name: string): boolean {
  for (const { prefix, rules } of ignoreFiles) {
    const { ignored, unignored } = rules.test(name.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
