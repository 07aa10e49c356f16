/** Reads git's index file where that is simple. Git takes 10 ms to load one of 100,000 files, and far longer to list it. */
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { namesIn } from '../../store/folder';

export interface IndexEntry {
  mode: string;
  id: string;
  /** That of the file on disk, when git last looked. */
  size: number;
  /** It is unmerged, only intended to be added, or not to be compared with the disk. */
  hasFlags: boolean;
}

const HEADER_BYTES = 12;
const PIECE_BYTES = 128 * 1024;
/** Where an entry's fields begin. After the id come two bytes of flags with the name's length, the name, and padding. */
const FIELD = { changedAt: 0, mode: 24, size: 36, id: 40 };
const MOST_NAME_BYTES = 0xfff;
const EXTENDED_FLAG = 0x4000;

/**
 * Undefined unless each name has a plain entry, in an index of version 2 or 3. Git then has to be asked: the name may
 * be unmerged, a folder, or in the other part of a split index. `idBytes` is the length of the repository's object ids.
 */
export function plainIndexEntries(
  path: string,
  names: readonly string[],
  idBytes: number,
): Map<string, IndexEntry> | undefined {
  // The index is sorted by bytes.
  const wanted = [...new Set(names)].map((name) => Buffer.from(name)).sort((a, b) => b.compare(a));
  const entries = new Map<string, IndexEntry>();
  const flagsAt = FIELD.id + idBytes;
  walk(path, flagsAt, (piece, at, flags) => {
    const name = wanted.at(-1);
    if (!name) return false;
    const nameAt = at + flagsAt + 2;
    if (flags !== name.length || !holdsAt(piece, nameAt, name)) return true;
    entries.set(name.toString(), {
      mode: piece.readUInt32BE(at + FIELD.mode).toString(8),
      id: piece.toString('hex', at + FIELD.id, at + flagsAt),
      size: piece.readUInt32BE(at + FIELD.size),
      hasFlags: false,
    });
    wanted.pop();
    return true;
  });
  return wanted.length === 0 ? entries : undefined;
}

/**
 * The names whose files had changed at or after `time` when git last looked at them, or of which it has noted nothing.
 * Undefined if the index cannot be read here.
 */
export function namesChangedSince(path: string, time: number, idBytes: number): string[] | undefined {
  // The entries of a split index are in two files.
  if (namesIn(dirname(path)).some((name) => name.startsWith('sharedindex.'))) return undefined;
  const names: string[] = [];
  const flagsAt = FIELD.id + idBytes;
  const second = Math.floor(time / 1000);
  const isWhole = walk(path, flagsAt, (piece, at, flags) => {
    if (piece.readUInt32BE(at + FIELD.changedAt) >= second || piece.readUInt32BE(at + FIELD.size) === 0) {
      const nameAt = at + nameOffset(flagsAt, flags);
      names.push(piece.toString('utf8', nameAt, nameAt + (flags & MOST_NAME_BYTES)));
    }
    return true;
  });
  return isWhole ? names : undefined;
}

const nameOffset = (flagsAt: number, flags: number): number => flagsAt + (flags & EXTENDED_FLAG ? 4 : 2);

/** Compares from the end, where the names of one folder differ. */
function holdsAt(piece: Buffer, start: number, name: Buffer): boolean {
  for (let at = name.length - 1; at >= 0; at--) if (piece[start + at] !== name[at]) return false;
  return true;
}

/** Visits the entries in order, for as long as `visit` returns true and they can be read. True if that was all of them. */
function walk(
  path: string,
  flagsAt: number,
  visit: (piece: Buffer, at: number, flags: number) => boolean,
): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const piece = Buffer.allocUnsafe(PIECE_BYTES);
    let filled = readSync(descriptor, piece, 0, PIECE_BYTES, 0);
    if (filled < HEADER_BYTES || ![2, 3].includes(piece.readUInt32BE(4))) return false;
    const longestEntry = nameOffset(flagsAt, EXTENDED_FLAG) + MOST_NAME_BYTES + 8;
    let [start, at] = [0, HEADER_BYTES];
    for (let left = piece.readUInt32BE(8); left > 0; left--) {
      if (at + longestEntry > PIECE_BYTES) {
        [start, at] = [start + at, 0];
        filled = readSync(descriptor, piece, 0, PIECE_BYTES, start);
      }
      const flags = ((piece[at + flagsAt] ?? 0) << 8) | (piece[at + flagsAt + 1] ?? 0);
      const nameBytes = flags & MOST_NAME_BYTES;
      const next = at + ((nameOffset(flagsAt, flags) + nameBytes + 8) & ~7);
      if (nameBytes === MOST_NAME_BYTES || next > filled || !visit(piece, at, flags)) return false;
      at = next;
    }
    return true;
  } catch {
    // There is no index yet, or git will say what is wrong with it.
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
