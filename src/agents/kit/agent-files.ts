/** An agent's internal files. Recording goes on without them, so what cannot be read is empty. */
import { readdirSync, statSync } from 'node:fs';
import { readPart, readTail } from '../../capture/regular-file';
import { TICK_MS } from '../../model/time';

/** The home folder, as `os.homedir` finds it. Git Bash sets a HOME of its own on Windows, which agents do not use. */
export function homeOf(env: NodeJS.ProcessEnv, platform = process.platform): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) ?? '';
}

export const readIfPresent = (path: string, maxBytes: number, read = readTail): Buffer =>
  attempt(() => read(path, maxBytes)) ?? Buffer.alloc(0);

/** What follows `offset`, or only the last `maxBytes` of that. A file that has become shorter is read anew. */
export const readFromIfPresent = (
  path: string,
  offset: number,
  maxBytes: number,
): ReturnType<typeof readPart> =>
  attempt(() =>
    readPart(path, maxBytes, (size) => Math.max(offset > size ? 0 : offset, size - maxBytes)),
  ) ?? { bytes: Buffer.alloc(0), start: 0 };

export const sizeOf = (path: string): number =>
  attempt(() => statSync(path, { throwIfNoEntry: false })?.size) ?? 0;

export const namesIfPresent = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

/** In milliseconds. Zero for a file that is not there. */
export const modifiedAt = (path: string): number =>
  attempt(() => statSync(path, { throwIfNoEntry: false })?.mtimeMs) ?? 0;

/** A file's time comes from a coarser clock than an agent's own times. */
export const wasWrittenSince = (path: string, time: number): boolean => modifiedAt(path) >= time - TICK_MS;

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
