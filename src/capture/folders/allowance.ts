import { type FileState, unknownState } from '../../model/file-state';
import type { FolderRules } from './area';

const MIB = 1024 * 1024;

// What it takes to turn changes into events and write those to the inbox, as `npm run bench -- bulk` shows it.
const MS_PER_CHANGE = 0.02;
const MS_PER_BYTE = 12 / MIB;
/** Reading ends a little before the time does, because renames, git's part and other areas come after it. */
const READING_MARGIN = 1.25;

/**
 * How much more one call may record. Bytes are limited because all are held in memory. And whatever is recorded still
 * has to be written within the time budget, so that time is set aside.
 */
export class Allowance {
  private bytesLeft = 96 * MIB;
  private msToWrite = 0;

  constructor(private readonly rules: Pick<FolderRules, 'timeLeft'>) {}

  hasTime(): boolean {
    return this.rules.timeLeft() > this.msToWrite;
  }

  hasTimeToRead(bytes: number): boolean {
    return this.rules.timeLeft() > (this.msToWrite + bytes * MS_PER_BYTE) * READING_MARGIN;
  }

  countChange(): void {
    this.msToWrite += MS_PER_CHANGE;
  }

  take(bytes: number): boolean {
    if (bytes > this.bytesLeft) return false;
    this.bytesLeft -= bytes;
    this.msToWrite += bytes * MS_PER_BYTE;
    return true;
  }

  /** Returns the state unchanged if its bytes still fit, and otherwise as unknown. */
  admit(state: FileState): FileState {
    return state.kind !== 'bytes' || this.take(state.bytes.length)
      ? state
      : unknownState('not-captured', state);
  }
}

/** Files are read a batch at a time, with a look at the clock in between. Each batch costs a run of git. */
const MOST_BATCH_FILES = 1000;
const MOST_BATCH_BYTES = 4 * MIB;

export function inBatches<File extends { size: number }>(files: readonly File[]): File[][] {
  const batches: File[][] = [];
  let bytes = 0;
  for (const file of files) {
    const batch = batches.at(-1);
    bytes += file.size;
    if (batch && batch.length < MOST_BATCH_FILES && bytes <= MOST_BATCH_BYTES) {
      batch.push(file);
    } else {
      batches.push([file]);
      bytes = file.size;
    }
  }
  return batches;
}
