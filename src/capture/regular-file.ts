import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

/**
 * The last `maxBytes` of a regular file, or all of a shorter one. Throws for anything else, and does
 * not block if a FIFO has taken the file's place.
 */
export function readTail(path: string, maxBytes: number): Buffer {
  return readEnd(path, maxBytes, 'last');
}

/** Like `readTail`, for the first `maxBytes`. */
export function readHead(path: string, maxBytes: number): Buffer {
  return readEnd(path, maxBytes, 'first');
}

function readEnd(path: string, maxBytes: number, end: 'first' | 'last'): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('Not a regular file');
    const bytes = Buffer.allocUnsafe(Math.min(stats.size, maxBytes));
    const start = end === 'first' ? 0 : stats.size - bytes.length;
    let filled = 0;
    while (filled < bytes.length) {
      const count = readSync(descriptor, bytes, filled, bytes.length - filled, start + filled);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  } finally {
    closeSync(descriptor);
  }
}
