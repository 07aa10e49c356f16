import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

/**
 * The last `maxBytes` of a regular file, or all of a shorter one. Throws for anything else, and does
 * not block if a FIFO has taken the file's place.
 */
export function readTail(path: string, maxBytes: number): Buffer {
  return readPart(path, maxBytes, (size) => size - maxBytes).bytes;
}

/** Like `readTail`, for the first `maxBytes`. */
export function readHead(path: string, maxBytes: number): Buffer {
  return readPart(path, maxBytes, () => 0).bytes;
}

/** Like `readTail`, from the place that `startOf` picks for the file's size. */
export function readPart(
  path: string,
  maxBytes: number,
  startOf: (size: number) => number,
): { bytes: Buffer; start: number } {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('Not a regular file');
    const start = Math.min(Math.max(0, startOf(stats.size)), stats.size);
    const bytes = Buffer.allocUnsafe(Math.min(stats.size - start, maxBytes));
    let filled = 0;
    while (filled < bytes.length) {
      const count = readSync(descriptor, bytes, filled, bytes.length - filled, start + filled);
      if (count === 0) break;
      filled += count;
    }
    return { bytes: bytes.subarray(0, filled), start };
  } finally {
    closeSync(descriptor);
  }
}
