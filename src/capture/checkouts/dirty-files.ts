/** What differs between a checkout's `HEAD`, its index and its working files. */
import type { Git } from '../folders/git';
import { type Blob, blobOf } from '../git/span-files';

/** A side is missing where git has no such file. */
export interface DirtyFile {
  head?: Blob;
  index?: Blob;
}

export interface DirtyFiles {
  /** Null before the first commit. */
  head: string | null;
  /** Null if `HEAD` is detached. */
  branch: string | null;
  /** By name. Ignored files are not among them. */
  files: Map<string, DirtyFile>;
  /** The names whose staged version is neither that of `HEAD` nor the working file. */
  partlyStaged: Set<string>;
}

const STATUS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '-uall'];

/** `filters` are switched off. Submodules are left out, because git would run their filters. */
export function readDirtyFiles(git: Git, filters: string[]): DirtyFiles {
  const dirty: DirtyFiles = { head: null, branch: null, files: new Map(), partlyStaged: new Set() };
  for (const record of git.records([...STATUS, '--ignore-submodules=all'], { filters })) {
    const fields = record.split(' ');
    const [kind, header = '', value = ''] = fields;
    if (kind === '#') {
      if (header === 'branch.oid' && value !== '(initial)') dirty.head = value;
      if (header === 'branch.head' && value !== '(detached)') dirty.branch = value;
    } else if (kind === '1') {
      const name = fields.slice(8).join(' ');
      dirty.files.set(name, {
        head: blobOf(name, fields[3], fields[6]),
        index: blobOf(name, fields[4], fields[7]),
      });
      if (!header.includes('.')) dirty.partlyStaged.add(name);
    } else if (kind === 'u') {
      // Of a conflict's three versions, the second is that of `HEAD`.
      const name = fields.slice(10).join(' ');
      const head = blobOf(name, fields[4], fields[8]);
      dirty.files.set(name, { head, index: head });
    } else if (!record.endsWith('/') && !dirty.files.has(record.slice(2)))
      dirty.files.set(record.slice(2), {});
  }
  return dirty;
}
