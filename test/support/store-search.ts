import Sqlite from 'better-sqlite3';
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import type { Store } from '../../src/store/paths';
import { bytesInside } from './waiting-entries';

/** The text as it is, and the part of its base64 that is the same at each of the three alignments. */
function encodings(text: string): Buffer[] {
  const aligned = [0, 1, 2].map((skip) => {
    const bytes = Buffer.from(text).subarray(skip);
    return bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
  });
  return [text, ...aligned].map((each) => Buffer.from(each));
}

function filesHolding(store: Store, needles: Buffer[]): string[] {
  try {
    return readdirSync(store.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => {
        const bytes = bytesInside(path);
        return needles.some((needle) => bytes.includes(needle));
      })
      .map((path) => relative(store.root, path));
  } catch (error) {
    if (error.code !== 'ENOENT' || !existsSync(store.root)) throw error;
    // The recorder drains the inbox at any moment. What a vanished file held may now be in one that was already read.
    return filesHolding(store, needles);
  }
}

/** The files of the store that hold the text: plainly, in base64, or compressed in the inbox or the ledger. */
export function storeFilesHolding(store: Store, text: string): string[] {
  const found = filesHolding(store, encodings(text));
  return packedContents(store).some((data) => inflateRawSync(data).includes(text))
    ? [...found, 'contents']
    : found;
}

/** The compressed rows, so that a test can also look for their remains after a deletion. */
export function packedContents(store: Store): Buffer[] {
  if (!existsSync(store.ledger)) return [];
  const database = new Sqlite(store.ledger);
  try {
    // A drain in the background may have made the file, and not yet its tables.
    if (!database.prepare('SELECT 1 FROM sqlite_schema').get()) return [];
    return database
      .prepare('SELECT data FROM contents WHERE data NOTNULL UNION ALL SELECT data FROM chunks')
      .pluck()
      .all();
  } finally {
    database.close();
  }
}
