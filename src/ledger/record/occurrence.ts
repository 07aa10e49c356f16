import type { CaptureExtension } from '../../protocol/extensions';

/** Where and when an event took place, in the ledger's own ids. */
export interface Occurrence {
  source: number;
  event: number;
  session: number | null;
  turn: number | null;
  call: number | null;
  time: number;
  /** What relative paths resolve against. */
  cwd: string | null;
  /** Empty unless the event is from our own code. */
  capture: CaptureExtension;
  imported: boolean;
  /** Another view of an event that is already recorded. */
  repeat: boolean;
}
