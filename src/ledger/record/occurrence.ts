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

/** RFC 3339 allows a leap second, and `Date` does not. */
export const parseTime = (text: string): number =>
  Date.parse(text.includes(':60') ? text.replace(/(\d\d:\d\d):60/, '$1:59') : text);

export const formatTime = (time: number): string => new Date(time).toISOString();

export const formatOptionalTime = (time: number | null): string | null =>
  time === null ? null : formatTime(time);
