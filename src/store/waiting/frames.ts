/**
 * The bytes of a hook entry, from format 3 on. An entry is one or more parcels, and a parcel is what one run of the hook
 * delivered: a frame of lines, then the frames of its small contents. A frame is a tag, a length and gzip data, whose
 * checksum shows damage. Entries that are put end to end are an entry again.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { codeOf } from '../../model/refusal';

const LINES_TAG = 0x4c;
const CONTENTS_TAG = 0x43;
const HEADER_BYTES = 5;

/** The best of zlib's fast levels. The agent waits for this. */
export const compress = (data: string | Uint8Array): Buffer => gzipSync(data, { level: 3 });

/** Undefined if the data is damaged. */
export function decompress(data: Uint8Array): Buffer | undefined {
  try {
    return data.length > 0 ? gunzipSync(data) : undefined;
  } catch (error) {
    // Any other error, such as a lack of memory, says nothing about the data.
    if (/^Z_(DATA|BUF)_ERROR$/.test(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Its members are still compressed. */
export interface Parcel {
  lines: Buffer;
  blocks: Buffer[];
}

export function encodeParcel({ lines, blocks }: Parcel): Buffer {
  const frame = (tag: number, data: Buffer): Buffer[] => {
    const header = Buffer.alloc(HEADER_BYTES, tag);
    header.writeUInt32LE(data.length, 1);
    return [header, data];
  };
  return Buffer.concat([
    ...frame(LINES_TAG, lines),
    ...blocks.flatMap((block) => frame(CONTENTS_TAG, block)),
  ]);
}

/** `isWhole` is false if the entry is empty, or ends in something that is not a whole frame. */
export function decodeParcels(entry: Buffer): { parcels: Parcel[]; isWhole: boolean } {
  const parcels: Parcel[] = [];
  let start = 0;
  while (start + HEADER_BYTES <= entry.length) {
    const end = start + HEADER_BYTES + entry.readUInt32LE(start + 1);
    if (end > entry.length) break;
    const data = entry.subarray(start + HEADER_BYTES, end);
    const last = parcels.at(-1);
    if (entry[start] === LINES_TAG) parcels.push({ lines: data, blocks: [] });
    else if (entry[start] === CONTENTS_TAG && last) last.blocks.push(data);
    else break;
    start = end;
  }
  return { parcels, isWhole: start > 0 && start === entry.length };
}
