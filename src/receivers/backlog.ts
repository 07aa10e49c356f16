/** Limits how much the receivers may leave waiting in the store, since it may go undrained while the editor is closed. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readOwnRecord } from '../agents/setup/own-record';
import { Refusal } from '../model/refusal';
import { writeAtomically } from '../store/atomic-file';
import { BLOCK_BYTES, namesIn, shareOfFile } from '../store/folder';

export const MAX_BACKLOG_BYTES = 2 ** 30;

const MEASURE_AFTER_MS = 60_000;
const MEASURE_AFTER_BYTES = 16 * 2 ** 20;

export class BacklogFull extends Refusal {}

/**
 * The size limit of one folder. Measuring it takes a system call per file while the agent waits, so the last
 * measurement is saved beside the folder, where even processes that live for one event can reuse it.
 */
export class Backlog {
  private readonly measurementFile: string;
  private bytesSinceMeasured = 0;

  constructor(
    private readonly folder: string,
    private readonly now: () => number,
  ) {
    this.measurementFile = `${folder}-measured.json`;
  }

  /** Throws `BacklogFull` once the folder has reached its bound. */
  admit(bytes: number): void {
    if (this.isFull()) {
      throw new BacklogFull(
        `${this.folder} has reached its limit of ${MAX_BACKLOG_BYTES / 2 ** 30} GiB, so nothing more is received. ` +
          'Open the editor or run "agent-lineage sessions" to record what waits there.',
      );
    }
    this.bytesSinceMeasured += Math.max(bytes, BLOCK_BYTES);
  }

  private isFull(): boolean {
    const { time, fullWith } = readOwnRecord(this.measurementFile);
    const isRecent = typeof time === 'number' && Math.abs(this.now() - time) < MEASURE_AFTER_MS;
    if (!isRecent || this.bytesSinceMeasured >= MEASURE_AFTER_BYTES) return this.measure();
    // `fullWith` is the oldest file of a full folder. A drain removes that file first, so the folder is full as long as
    // the file exists.
    return typeof fullWith === 'string' && (existsSync(join(this.folder, fullWith)) || this.measure());
  }

  private measure(): boolean {
    const names = namesIn(this.folder).sort();
    this.bytesSinceMeasured = 0;
    if (names.length === 0) return false;
    let bytes = 0;
    for (const name of names) bytes += Math.max(shareOfFile(join(this.folder, name)), BLOCK_BYTES);
    const isFull = bytes >= MAX_BACKLOG_BYTES;
    writeAtomically(
      this.measurementFile,
      JSON.stringify({ time: this.now(), fullWith: isFull ? names[0] : undefined }),
    );
    return isFull;
  }
}
