/** The only code that writes to the user's files. */
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shortHash } from '../../capture/short-hash';
import type { FileMode } from '../../protocol/extensions';
import type { Version } from '../version';

/** Always the same for a path, so that what a crash leaves is found again. */
const draftOf = (path: string): string =>
  join(dirname(path), `.agent-lineage-${shortHash(basename(path))}.tmp`);

export function removeDraft(path: string): void {
  rmSync(draftOf(path), { force: true });
}

/** The path holds the old version or the whole new one, whenever the writer dies. */
export function writeVersion(path: string, version: Version, permissions: number | null): void {
  if (version.kind === 'absent') {
    rmSync(path, { force: true });
    return;
  }
  const draft = draftOf(path);
  mkdirSync(dirname(path), { recursive: true });
  removeDraft(path);
  try {
    if (version.mode === 'symlink') {
      symlinkSync(version.bytes, draft);
    } else {
      writeFileSync(draft, version.bytes, { flag: 'wx', flush: true, mode: permissions ?? 0o666 });
      chmodSync(draft, withMode(permissions ?? statSync(draft).mode & 0o777, version.mode));
    }
    renameSync(draft, path);
  } finally {
    removeDraft(path);
  }
}

/** Only whether a file is executable is recorded. Its other bits stay as they are. */
function withMode(permissions: number, mode: FileMode | null): number {
  const isExecutable = (permissions & 0o100) !== 0;
  if (mode === null || isExecutable === (mode === 'executable')) return permissions;
  return isExecutable ? permissions & ~0o111 : permissions | 0o100 | ((permissions & 0o044) >> 2);
}
