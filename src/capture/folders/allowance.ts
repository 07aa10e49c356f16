import { type FileState, unknownState } from '../../model/file-state';
import { isBinary } from '../../text/lines';
import type { FolderRules } from './area';

const MIB = 1024 * 1024;

// What it takes to turn changes into events and write those to the inbox, as `npm run bench -- bulk` shows it.
const MS_PER_CHANGE = 0.02;
const MS_PER_BYTE = 12 / MIB;
/** Binary contents hardly shrink, and compressing those takes this much longer. */
const MORE_MS_PER_BINARY_BYTE = 20 / MIB;
/** A shorter piece of work says nothing about how busy the machine is. */
const SHORTEST_MEASURE_MS = 20;
/** Waiting for a slow disk looks like a busy machine, but does not slow the writing as much. */
const MOST_SLOWDOWN = 5;
/** Reading ends a little before the time does, because renames, git's part and other areas come after it. */
const READING_MARGIN = 1.25;

/**
 * How much more one call may record. Bytes are limited because all are held in memory. And whatever is recorded still
 * has to be written within the time budget, so that time is set aside.
 */
export class Allowance {
  private bytesLeft = 96 * MIB;
  private msToWrite = 0;
  private readonly measured = { passedMs: 0, processorMs: 0 };

  constructor(private readonly rules: Pick<FolderRules, 'timeLeft'>) {}

  /** Does work that runs no other program, and learns from it how much slower than an idle machine this one is now. */
  measuring<Result>(work: () => Result): Result {
    const [leftBefore, usageBefore] = [this.rules.timeLeft(), process.cpuUsage()];
    const result = work();
    const { user, system } = process.cpuUsage(usageBefore);
    this.measured.passedMs += leftBefore - this.rules.timeLeft();
    this.measured.processorMs += (user + system) / 1000;
    return result;
  }

  private get slowdown(): number {
    const { passedMs, processorMs } = this.measured;
    return processorMs < SHORTEST_MEASURE_MS
      ? 1
      : Math.min(Math.max(1, passedMs / processorMs), MOST_SLOWDOWN);
  }

  hasTime(): boolean {
    return this.rules.timeLeft() > this.msToWrite * this.slowdown;
  }

  hasTimeToRead(bytes: number): boolean {
    return this.rules.timeLeft() > (this.msToWrite + bytes * MS_PER_BYTE) * this.slowdown * READING_MARGIN;
  }

  /** For a side that has been taken or admitted. */
  countIfBinary(state: FileState): void {
    if (state.kind === 'bytes' && isBinary(state.bytes))
      this.msToWrite += state.bytes.length * MORE_MS_PER_BINARY_BYTE;
  }

  endReading(): void {
    this.bytesLeft = 0;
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
