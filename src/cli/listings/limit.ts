import { InvalidArgumentError } from 'commander';

/** Reads the count of a `--limit` option. */
export function parseLimit(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  // SQLite refuses a limit that does not fit an integer, and no list is that long.
  return Math.min(Number(text), Number.MAX_SAFE_INTEGER);
}
