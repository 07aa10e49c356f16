const SMALLEST_CHUNK = 1024;
const LARGEST_CHUNK = 16 * 1024;
/** Eleven zero bits come about every 2 KiB. */
const BOUNDARY_MASK = 0xffe00000;

/** A fixed scramble of each byte value. Changing it loses nothing but sharing with older contents. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
});

/** Cuts where the bytes themselves say so, so that an edit changes the chunk it is in and no other. */
export function splitIntoChunks(bytes: Uint8Array): Uint8Array[] {
  const chunks: Uint8Array[] = [];
  for (let start = 0; start < bytes.length;) {
    const limit = Math.min(start + LARGEST_CHUNK, bytes.length);
    let end = Math.min(start + SMALLEST_CHUNK, limit);
    for (let rolling = 0; end < limit;) {
      rolling = ((rolling << 1) + (GEAR[bytes[end++] ?? 0] ?? 0)) | 0;
      if ((rolling & BOUNDARY_MASK) === 0) break;
    }
    chunks.push(bytes.subarray(start, end));
    start = end;
  }
  return chunks;
}
