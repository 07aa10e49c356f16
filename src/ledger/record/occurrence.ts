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
  /** An event with this id is already recorded. This is another view of it, which may hold more or less. */
  repeat: boolean;
}
