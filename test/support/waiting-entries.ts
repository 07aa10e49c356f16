/** Reads the inbox for tests, whatever the format of its entries. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { restoreMessages } from '../../src/recorder/events/hook-entry';
import { type Entry, readEntry } from '../../src/store/inbox';
import { decodeParcels } from '../../src/store/waiting/frames';

/** The entry's messages as the validator gets them, with their contents. */
export function linesIn(entry: Entry): string[] {
  const bytes = readEntry(entry);
  if (!entry.isCompressed) return String(bytes).trimEnd().split('\n');
  const { parcels, isWhole } = decodeParcels(bytes);
  assert.ok(isWhole, `${entry.path} is damaged`);
  return parcels.flatMap((parcel) => restoreMessages(entry, parcel));
}

/** A file's bytes, followed by all that is compressed in it if it is of the inbox. Half-written files count too. */
export function bytesInside(path: string): Buffer {
  const bytes = readFileSync(path);
  if (!/\.hook\.v\d+\.bin|[0-9a-f]{64}\.gz$/.test(path)) return bytes;
  const compressed = path.endsWith('.gz')
    ? [bytes]
    : decodeParcels(bytes).parcels.flatMap(({ lines, blocks }) => [lines, ...blocks]);
  const inside = compressed.map((data) => gunzipSync(data, { finishFlush: constants.Z_SYNC_FLUSH }));
  return Buffer.concat([bytes, ...inside]);
}
