/** Runs `git status`, and reads its records. Names are relative and use `/`. */
import type { Git } from '../folders/git';

/** Whether the name, or a folder above it, is listed. A listed folder ends in `/`. */
export function isUnder(listed: ReadonlySet<string>, name: string): boolean {
  for (let slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
    if (listed.has(name.slice(0, slash + 1))) return true;
  }
  return listed.has(name);
}

/** How many fields stand before the name in each kind of status record. */
const FIELDS_BEFORE_NAME: Record<string, number> = { '1': 8, u: 10, '?': 1, '!': 1 };

const OPTIONS = [
  '--no-ahead-behind',
  '--no-renames',
  '-uall',
  '--ignored=matching',
  '--ignore-submodules=all',
];

export interface StatusOptions {
  filters: string[];
  index?: string;
}

const HEAD_HEADER = /^# branch\.oid (\w+)/;

/**
 * Each record is one character and a name: `#` and HEAD's commit, `1` for a tracked file that differs, `u` for an
 * unmerged one, `?` for what is untracked and `!` for what is ignored. A folder's name ends in `/`. With `names`, git
 * still loads its whole index, but looks at no other file.
 */
export function readStatus(git: Git, options: StatusOptions, names: string[] = []): string[] {
  const args = ['status', '--porcelain=v2', '-z', '--branch', ...OPTIONS, '--', ...names];
  return git.records(args, options).flatMap((record) => {
    const kind = record.charAt(0);
    const fields = FIELDS_BEFORE_NAME[kind];
    if (fields !== undefined) return kind + record.split(' ').slice(fields).join(' ');
    const head = HEAD_HEADER.exec(record)?.[1];
    return head === undefined ? [] : kind + head;
  });
}
