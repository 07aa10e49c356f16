/**
 * The pages of a damaged database as of its last commit. They are read without SQLite, which refuses a file with a bad
 * header and may write to any file that it opens. The format is described at https://sqlite.org/fileformat.html.
 */
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { codeOf } from '../../model/refusal';

/** SQLite's default, which every ledger has. It is not read from the header, since that may be the damaged part. */
export const PAGE_BYTES = 4096;

const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const LOG_MAGIC_LITTLE_ENDIAN = 0x377f0682;

export class Pages {
  readonly count: number;
  /** Whether a commit in the WAL could not be read whole. Its bad pages are then read as they were before it. */
  readonly isLogDamaged: boolean;
  private readonly database: ReadOnlyFile;
  private readonly log: ReadOnlyFile;
  private readonly offsetsInLog: Map<number, number>;

  constructor(path: string) {
    this.database = new ReadOnlyFile(path);
    this.log = new ReadOnlyFile(`${path}-wal`);
    const { offsets, pageCount, isDamaged } = readLog(this.log);
    this.offsetsInLog = offsets;
    this.isLogDamaged = isDamaged;
    this.count = pageCount ?? Math.floor(this.database.size / PAGE_BYTES);
  }

  /** Pages count from 1. Undefined for one that is missing, or that the disk cannot read. */
  read(page: number): Buffer | undefined {
    if (page < 1 || page > this.count) return undefined;
    const offset = this.offsetsInLog.get(page);
    return offset === undefined
      ? this.database.read((page - 1) * PAGE_BYTES, PAGE_BYTES)
      : this.log.read(offset, PAGE_BYTES);
  }

  close(): void {
    this.database.close();
    this.log.close();
  }
}

/** A missing file reads as an empty one. */
class ReadOnlyFile {
  readonly size: number;
  private readonly descriptor: number | undefined;

  constructor(path: string) {
    this.descriptor = existsSync(path) ? openSync(path, 'r') : undefined;
    this.size = this.descriptor === undefined ? 0 : fstatSync(this.descriptor).size;
  }

  read(offset: number, length: number): Buffer | undefined {
    if (this.descriptor === undefined) return undefined;
    const bytes = Buffer.allocUnsafeSlow(length);
    try {
      return readSync(this.descriptor, bytes, 0, length, offset) === length ? bytes : undefined;
    } catch (error) {
      // A bad sector.
      if (codeOf(error) === 'EIO') return undefined;
      throw error;
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }
}

interface Log {
  /** Where the newest committed version of each page is. */
  offsets: Map<number, number>;
  pageCount?: number;
  isDamaged: boolean;
}

/** SQLite stops at the first bad frame. This goes on, because each frame can be checked from the checksum before it. */
function readLog(file: ReadOnlyFile): Log {
  const log: Log = { offsets: new Map(), isDamaged: false };
  const header = file.read(0, LOG_HEADER_BYTES);
  if (!header) return log;
  const magic = header.readUInt32BE(0);
  if (magic >>> 1 !== LOG_MAGIC_LITTLE_ENDIAN >>> 1) return { ...log, isDamaged: true };
  const uncommitted = new Map<number, number>();
  let previous = header.subarray(24, 32);
  let hasGap = false;
  const frameBytes = FRAME_HEADER_BYTES + PAGE_BYTES;
  for (let offset = LOG_HEADER_BYTES; offset + frameBytes <= file.size; offset += frameBytes) {
    const frame = file.read(offset, frameBytes) ?? Buffer.alloc(frameBytes);
    // A frame with another salt is left over from before the log was last started anew.
    const isCurrent = frame.subarray(8, 16).equals(header.subarray(16, 24));
    const isSound = isCurrent && hasChecksum(frame, previous, magic === LOG_MAGIC_LITTLE_ENDIAN);
    previous = frame.subarray(16, 24);
    if (isSound) uncommitted.set(frame.readUInt32BE(0), offset + FRAME_HEADER_BYTES);
    else hasGap = true;
    const pagesAfterCommit = isCurrent ? frame.readUInt32BE(4) : 0;
    if (pagesAfterCommit === 0) continue;
    log.isDamaged ||= hasGap;
    if (!isSound) continue;
    for (const [page, at] of uncommitted) log.offsets.set(page, at);
    uncommitted.clear();
    log.pageCount = pagesAfterCommit;
  }
  return log;
}

/** The checksum covers the frame's first eight bytes and its page, and starts from the previous frame's. */
function hasChecksum(frame: Buffer, previous: Buffer, isLittleEndian: boolean): boolean {
  const words = new DataView(frame.buffer, frame.byteOffset, frame.length);
  let [first, second] = [previous.readUInt32BE(0), previous.readUInt32BE(4)];
  for (let at = 0; at < frame.length; at = at === 0 ? FRAME_HEADER_BYTES : at + 8) {
    first = (first + words.getUint32(at, isLittleEndian) + second) >>> 0;
    second = (second + words.getUint32(at + 4, isLittleEndian) + first) >>> 0;
  }
  return first === frame.readUInt32BE(16) && second === frame.readUInt32BE(20);
}
