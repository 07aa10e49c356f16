/** Puts a receiver's events into the inbox. Once `write` returns, they are on the disk. */
import { existsSync } from 'node:fs';
import { deliver, type Entry, removeEntry } from '../store/inbox';
import type { Store } from '../store/paths';
import { Backlog } from './backlog';

const LONGEST_RUN = 16 * 1024;

const lengthOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + line.length, 0);

export class InboxWriter {
  private readonly backlog: Backlog;
  /** Our last entry, while it is short and holds nothing but progress. */
  private run: { entry: Entry; lines: string[] } | undefined;

  constructor(
    private readonly store: Store,
    now: () => number,
  ) {
    this.backlog = new Backlog(store.inbox, now);
  }

  /**
   * Progress comes once per streamed token, and a file for each would fill the inbox. So its entry takes over the lines
   * of the one before, which goes afterwards. A crash or a drain in between leaves duplicates, and those change nothing.
   */
  write(fresh: readonly string[], isProgress: boolean): void {
    const replaced = isProgress && this.run && existsSync(this.run.entry.path) ? this.run : undefined;
    const lines = [...(replaced?.lines ?? []), ...fresh];
    this.backlog.admit(lengthOf(fresh));
    const entry = deliver(this.store, 'received', lines);
    this.run = entry && isProgress && lengthOf(lines) < LONGEST_RUN ? { entry, lines } : undefined;
    if (replaced) removeEntry(replaced.entry);
  }
}
