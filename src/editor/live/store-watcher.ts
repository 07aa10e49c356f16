import type { FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import { TEMPORARY_SUFFIX } from '../../store/atomic-file';
import type { Store } from '../../store/paths';
import { watchFolder } from './watch-folder';

/** Tells when the store may hold something new. Its folders can be missing, or be replaced, at any time. */
export class StoreWatcher {
  private watchers: FSWatcher[] = [];

  constructor(
    private readonly store: Store,
    /** Gets the name of the file or folder, where the system tells it. */
    private readonly onChange: (name: string | null) => void,
  ) {}

  /** Watches the folders that exist now. To miss nothing, call this first and read the store afterwards. */
  attach(): void {
    const { root, inbox, ledger, hookLog, settings } = this.store;
    // The ledger's -shm file is left out, because even reading the ledger touches it.
    const relevantNames = [root, inbox, ledger, `${ledger}-wal`, hookLog, settings].map((path) =>
      basename(path),
    );
    const attached = [
      this.watch(root, (name) => relevantNames.includes(name)) ??
        this.watch(dirname(root), (name) => name === basename(root)),
      this.watch(inbox, (name) => !name.endsWith(TEMPORARY_SUFFIX)),
    ];
    this.dispose();
    this.watchers = attached.filter((watcher) => watcher !== undefined);
  }

  dispose(): void {
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private watch(folder: string, isRelevant: (name: string) => boolean): FSWatcher | undefined {
    return watchFolder(folder, isRelevant, this.onChange);
  }
}
