import { type FileState, unknownState } from '../../model/file-state';

/** How many more bytes one call may record. They are limited because all are held in memory, and go into the inbox. */
export class Allowance {
  private left = 96 * 1024 * 1024;

  take(bytes: number): boolean {
    if (bytes > this.left) return false;
    this.left -= bytes;
    return true;
  }

  /** Returns the state unchanged if its bytes still fit, and otherwise as unknown. */
  admit(state: FileState): FileState {
    return state.kind !== 'bytes' || this.take(state.bytes.length)
      ? state
      : unknownState('not-captured', state);
  }
}
