/** Times are milliseconds since the epoch in the ledger, and RFC 3339 text everywhere else. */

export const HOUR_MS = 60 * 60 * 1000;
export const DAY_MS = 24 * HOUR_MS;

/** RFC 3339 allows a leap second, and `Date` does not. */
export const parseTime = (text: string): number =>
  Date.parse(text.includes(':60') ? text.replace(/(\d\d:\d\d):60/, '$1:59') : text);

export const formatTime = (time: number): string => new Date(time).toISOString();

export const formatOptionalTime = (time: number | null): string | null =>
  time === null ? null : formatTime(time);

/** A file system's clock lags by up to one tick. */
export const TICK_MS = 20;
