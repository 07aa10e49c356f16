import { readFileSync } from 'node:fs';

/** Reads a small JSON file of our own. A missing or damaged one is empty: callers can do without it. */
export function readOwnRecord(file: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8')) as object) };
  } catch {
    return {};
  }
}
