import { type FileState, unknownState } from '../../model/file-state';

/** How many more bytes one call may record. Each is held in memory, and written to the inbox in base64. */
export class Allowance {
  private left = 96 * 1024 * 1024;

  take(bytes: number): boolean {
    if (bytes > this.left) return false;
    this.left -= bytes;
    return true;
  }

  /** The state as it is if its bytes still fit, and otherwise without them. */
  admit(state: FileState): FileState {
    return state.kind !== 'bytes' || this.take(state.bytes.length)
      ? state
      : unknownState('not-captured', state);
  }
}
