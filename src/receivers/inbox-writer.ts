/** Puts a receiver's events into the inbox. Once `write` returns, they are on the disk. */
import { existsSync } from 'node:fs';
import { deliver, type Entry, removeEntry } from '../store/inbox';
import type { Store } from '../store/paths';
import { Backlog } from './backlog';

const MAX_PROGRESS_ENTRY_LENGTH = 16 * 1024;

const lengthOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + line.length, 0);

export class InboxWriter {
  private readonly backlog: Backlog;
  /** The entry that we wrote last, if it is short and holds only progress events. */
  private lastProgress: { entry: Entry; lines: string[] } | undefined;

  constructor(
    private readonly store: Store,
    now: () => number,
  ) {
    this.backlog = new Backlog(store.inbox, now);
  }

  /**
   * Progress events come once per streamed token, and a file for each would fill the inbox. So a new progress entry
   * repeats the lines of the previous one, which is then removed. A crash or a drain in between only leaves duplicates,
   * which change nothing.
   */
  write(newLines: readonly string[], isProgress: boolean): void {
    const replaced =
      isProgress && this.lastProgress && existsSync(this.lastProgress.entry.path)
        ? this.lastProgress
        : undefined;
    const lines = [...(replaced?.lines ?? []), ...newLines];
    this.backlog.admit(lengthOf(newLines));
    const entry = deliver(this.store, 'received', lines);
    this.lastProgress =
      entry && isProgress && lengthOf(lines) < MAX_PROGRESS_ENTRY_LENGTH ? { entry, lines } : undefined;
    if (replaced) removeEntry(replaced.entry);
  }
}
