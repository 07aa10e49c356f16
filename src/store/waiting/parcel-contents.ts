/** Puts away the contents of one parcel, and gets them back. Small ones travel inside the entry, and large ones beside it. */
import { compress, decompress } from './frames';
import { readAttached, sha256Of } from './shared-contents';

const KIB = 1024;
/** Small contents are compressed together, about this much at a time. A file's two sides then cost little more than one. */
const BLOCK_BYTES = 256 * KIB;
const SMALLEST_SHARED = 64 * KIB;
/** After this many, only very large contents get a file, so that no call makes thousands of files. */
const MANY_SHARED = 64;
const SMALLEST_SHARED_OF_MANY = 1024 * KIB;

export type ContentPlace = { sha256: string } | { block: number; start: number; length: number };

export class ParcelContents {
  /** In base64, by SHA-256. The events hold these strings anyway, so no second copy of each is kept. */
  readonly shared = new Map<string, string>();
  private readonly blocks: Buffer[] = [];
  private open: Buffer[] = [];
  private openBytes = 0;
  /** The latest small content of each length. This finds a call's copies of a file without hashing anything. */
  private readonly byLength = new Map<number, { base64: string; place: ContentPlace }>();

  put(base64: string): ContentPlace {
    const known = this.byLength.get(base64.length);
    if (known?.base64 === base64) return known.place;
    const bytes = Buffer.from(base64, 'base64');
    if (bytes.length >= (this.shared.size < MANY_SHARED ? SMALLEST_SHARED : SMALLEST_SHARED_OF_MANY)) {
      const sha256 = sha256Of(bytes);
      this.shared.set(sha256, base64);
      return { sha256 };
    }
    if (this.openBytes >= BLOCK_BYTES) this.closeBlock();
    const place = { block: this.blocks.length, start: this.openBytes, length: bytes.length };
    this.open.push(bytes);
    this.openBytes += bytes.length;
    this.byLength.set(base64.length, { base64, place });
    return place;
  }

  compressedBlocks(): Buffer[] {
    if (this.open.length > 0) this.closeBlock();
    return this.blocks;
  }

  private closeBlock(): void {
    this.blocks.push(compress(Buffer.concat(this.open)));
    [this.open, this.openBytes] = [[], 0];
  }
}

/** Gives undefined for a content that is missing or damaged. */
export type ContentReader = (place: ContentPlace) => Buffer | undefined;

export function contentReader(entry: string, blocks: readonly Buffer[]): ContentReader {
  const opened = blocks.map((block) => decompress(block));
  return (place) => {
    if ('sha256' in place) return readAttached(entry, place.sha256);
    const bytes = opened[place.block]?.subarray(place.start, place.start + place.length);
    return bytes?.length === place.length ? bytes : undefined;
  };
}
