const SMALLEST_CHUNK = 1024;
const LARGEST_CHUNK = 16 * 1024;
/** A chunk ends where the top eleven bits of the rolling hash are zero, which happens about every 2 KiB. */
const BOUNDARY_MASK = 0xffe00000;

/** A fixed scramble of each byte value. Changing it is safe, but new contents would share no chunks with old ones. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
});

/** Cuts where a rolling hash of the bytes says, not at fixed offsets, so that an edit leaves the other chunks alone. */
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
