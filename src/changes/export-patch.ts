/** A session's own changes as a patch. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readContent } from '../ledger/contents/contents';
import { Ledger } from '../ledger/database/ledger';
import { workingFolders } from '../ledger/query/workspace';
import { absolutePath, isInside, nameWithin, styleOf } from '../model/paths';
import type { Selection } from '../model/scope';
import { type ReadContent, stateOfSide } from '../model/side';
import { formatPatch } from '../text/patch';
import { ownLines } from './lines/own-lines';
import { rootOf, unknownChangesIn } from './scope';
import { selectedTrails } from './selection';
import type { FileTrail } from './trails';
import { describeUnobserved, MIXED_REASONS, UNKNOWN_REASONS } from './wording';

export interface Patch {
  bytes: Uint8Array;
  /** The folder in which the patch applies. */
  base: string;
  /** What the patch leaves out, and which files hold other people's lines too. */
  warnings: string[];
  /** The other worktrees that have changes. Their files are left out. */
  elsewhere: string[];
}

/** If the lineage worked in several checkouts, the patch is for the one that holds the path `near`. */
export function exportPatch(ledger: Ledger, selection: Selection, near: string): Patch {
  const tops = checkoutTopsOf(
    workingFolders(ledger, rootOf(ledger, selection.session)),
    absolutePath(near, null),
  );
  const base = chooseBase(tops, absolutePath(near, null));
  const worktrees = [...new Set(tops)].filter((top) => !isInside(base, top) && isWorktree(top));
  const warnings: string[] = [];
  const elsewhere = new Set<string>();
  const filePatches = selectedTrails(ledger, selection).flatMap((trail) => {
    const warn = (text: string): void => void warnings.push(`${trail.path} ${text}.`);
    const worktree = worktrees.find((top) => isInside(trail.path, top));
    if (worktree === undefined) return patchOf(trail, base, (hash) => readContent(ledger, hash), warn) ?? [];
    elsewhere.add(worktree);
    warn(`is left out, as it belongs to the patch for the worktree ${worktree}`);
    return [];
  });
  const unobserved = selection.receipt === undefined ? unknownChangesIn(ledger, selection).length : 0;
  if (unobserved > 0) warnings.push(describeUnobserved(unobserved));
  return { bytes: Buffer.concat(filePatches), base, warnings, elsewhere: [...elsewhere] };
}

function patchOf(
  trail: FileTrail,
  base: string,
  read: ReadContent,
  warn: (text: string) => void,
): Buffer | undefined {
  const { path, previousPath, first, last } = trail;
  const [from, to] = [previousPath ?? path, path].map((name) => nameInPatch(base, name));
  const unknown = [first.before, last.after].find((side) => side.kind === 'unknown');
  if (from === undefined || to === undefined) warn(`is left out, as it lies outside ${base}`);
  // A single path inside `.git` makes git refuse the whole patch.
  else if (/(^|\/)\.git(\/|$)/i.test(`${from}/${to}`)) warn("is left out, as it is part of git's own state");
  else if (unknown) warn(`is left out, as its contents are unknown: ${UNKNOWN_REASONS[unknown.reason]}`);
  else if (first.before.kind !== 'unknown' && last.after.kind !== 'unknown') {
    const own = ownLines(trail.receipts, read);
    if (own.kind === 'mixed') {
      const holds = own.reason === 'unknown' ? 'may also hold' : 'also holds';
      warn(`${holds} what others changed in between: ${MIXED_REASONS[own.reason]}`);
    }
    const after = own.kind === 'merged' ? own.after : stateOfSide(last.after, read);
    return formatPatch({ from, to, before: stateOfSide(first.before, read), after });
  }
  return undefined;
}

/** A path that was recorded without its folder is taken to be relative to the base already. */
function nameInPatch(base: string, path: string): string | undefined {
  if (styleOf(path).isAbsolute(path)) return nameWithin(base, path);
  return path.startsWith('../') ? undefined : path;
}

/** The top of each folder's checkout, because `git apply` reads names from there, wherever it is run. */
function checkoutTopsOf(folders: readonly string[], near: string): string[] {
  return (folders.length > 0 ? folders : [near]).map(
    (folder) => checkoutOf(folder) ?? folders.find((outer) => isInside(folder, outer)) ?? folder,
  );
}

function chooseBase(tops: readonly string[], near: string): string {
  return tops.filter((top) => isInside(near, top)).sort((a, b) => b.length - a.length)[0] ?? tops[0] ?? near;
}

function checkoutOf(folder: string): string | undefined {
  if (dirname(folder) === folder || dirname(folder) === '.') return undefined;
  return existsSync(join(folder, '.git')) ? folder : checkoutOf(dirname(folder));
}

/** A submodule has a `.git` file too, but its files belong in the patch for the checkout around it. */
function isWorktree(top: string): boolean {
  const link = join(top, '.git');
  return (
    statSync(link, { throwIfNoEntry: false })?.isFile() === true &&
    /\/worktrees\/[^/]+$/.test(readFileSync(link, 'utf8').trim())
  );
}
