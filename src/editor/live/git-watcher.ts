import type { FSWatcher } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { watchFolder } from './watch-folder';

const FOLDERS = ['refs', 'logs', 'reftable', 'worktrees'];
const NAMES_AT_TOP = new Set(['HEAD', 'index', 'packed-refs', ...FOLDERS]);

/** Each `/` in a branch's name is a folder. Those beyond this many are left to polling. */
const MOST_REF_FOLDERS = 200;

/** Tells when a commit, a checkout, a stash or a push may have happened. The editor's own watcher can exclude `.git`. */
export class GitWatcher {
  private watchers: FSWatcher[] = [];
  private isDisposed = false;

  constructor(private readonly onChange: () => void) {}

  /** Watches the folders that exist now. To miss nothing, call this first and read git afterwards. */
  async attach(gitFolders: readonly string[]): Promise<void> {
    const inner = (await Promise.all(gitFolders.map(foldersToWatchIn))).flat();
    if (this.isDisposed) return;
    const attached = [
      ...gitFolders.map((folder) => watchFolder(folder, (name) => NAMES_AT_TOP.has(name), this.onChange)),
      ...inner.map((folder) => watchFolder(folder, (name) => !name.endsWith('.lock'), this.onChange)),
    ];
    this.close();
    this.watchers = attached.filter((watcher) => watcher !== undefined);
  }

  dispose(): void {
    this.isDisposed = true;
    this.close();
  }

  private close(): void {
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }
}

async function foldersToWatchIn(gitFolder: string): Promise<string[]> {
  const refFolders = ['heads', 'remotes'].map((name) => join(gitFolder, 'refs', name));
  // The loop also visits the folders that it adds.
  for (const folder of refFolders) {
    if (refFolders.length >= MOST_REF_FOLDERS) break;
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) if (entry.isDirectory()) refFolders.push(join(folder, entry.name));
  }
  // Dropping an older stash changes only `logs/refs/stash`.
  const others = [...FOLDERS, join('logs', 'refs')].map((name) => join(gitFolder, name));
  return [...others, ...refFolders.slice(0, MOST_REF_FOLDERS)];
}
