import { readFileSync } from 'node:fs';
import { codeOf } from '../model/refusal';

/** Reads one of our own small JSON files. Undefined if it is missing, or was cut short by a crash or a full disk. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
