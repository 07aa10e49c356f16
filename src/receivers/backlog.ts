/** Nothing drains the store while the editor stays closed, so what receivers may leave waiting is bounded. */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readOwnRecord } from '../agents/setup/own-record';
import { Refusal } from '../model/refusal';
import { writeAtomically } from '../store/atomic-file';
import { namesIn } from '../store/folder';

export const MAX_BACKLOG_BYTES = 2 ** 30;

/** A small file takes this much of the disk all the same. */
const BLOCK_BYTES = 4096;
const MEASURE_AFTER_MS = 60_000;
const MEASURE_AFTER_BYTES = 16 * 2 ** 20;

export class BacklogFull extends Refusal {}

/**
 * Measuring a folder takes a call per file, and the agent waits. So the last measurement lies beside the folder, where
 * the processes that live for one event share it.
 */
export class Backlog {
  private readonly record: string;
  private added = 0;

  constructor(
    private readonly folder: string,
    private readonly now: () => number,
  ) {
    this.record = `${folder}-measured.json`;
  }

  /** Throws `BacklogFull` once the folder has reached its bound. */
  admit(bytes: number): void {
    if (this.isFull()) {
      throw new BacklogFull(
        `${this.folder} has reached its limit of ${MAX_BACKLOG_BYTES / 2 ** 30} GiB, so nothing more is received. ` +
          'Open the editor or run "agent-lineage sessions" to record what waits there.',
      );
    }
    this.added += Math.max(bytes, BLOCK_BYTES);
  }

  private isFull(): boolean {
    const { time, fullWith } = readOwnRecord(this.record);
    const isRecent = typeof time === 'number' && Math.abs(this.now() - time) < MEASURE_AFTER_MS;
    if (!isRecent || this.added >= MEASURE_AFTER_BYTES) return this.measure();
    // A drain takes the oldest file first, so while that is there, none has begun.
    return typeof fullWith === 'string' && (existsSync(join(this.folder, fullWith)) || this.measure());
  }

  private measure(): boolean {
    const names = namesIn(this.folder).sort();
    this.added = 0;
    if (names.length === 0) return false;
    let bytes = 0;
    for (const name of names) {
      const size = lstatSync(join(this.folder, name), { throwIfNoEntry: false })?.size ?? 0;
      bytes += Math.max(size, BLOCK_BYTES);
    }
    const isFull = bytes >= MAX_BACKLOG_BYTES;
    writeAtomically(
      this.record,
      JSON.stringify({ time: this.now(), fullWith: isFull ? names[0] : undefined }),
    );
    return isFull;
  }
}
