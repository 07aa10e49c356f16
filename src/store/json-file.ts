import { readFileSync } from 'node:fs';
import { codeOf } from '../model/refusal';

/** One of our own small files. One that a crash or a full disk cut short counts as missing. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
