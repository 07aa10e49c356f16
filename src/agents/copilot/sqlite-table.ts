/**
 * Reads the text columns of one table straight from a SQLite file's bytes (sqlite.org/fileformat.html).
 * The hook has no SQLite: it runs on Node 20, and loads no native code.
 */

/** A value that is not text is null. */
export type Row = (string | null)[];

const FILE_HEADER_BYTES = 100;
const INTERIOR_PAGE = 5;
const LEAF_PAGE = 13;
const UTF_8 = 1;
/** The sizes of null and of the numbers, by serial type. */
const FIXED_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

/** The table's `CREATE` statement and its rows, or nothing if there is no such table. Throws for a damaged file. */
export function readTable(file: Buffer, name: string): { definition: string; rows: Row[] } | undefined {
  if (file.length === 0) return undefined;
  const isPlain = file.toString('latin1', 0, 15) === 'SQLite format 3' && file.readUInt8(18) === 1;
  if (!isPlain || file.readUInt32BE(56) > UTF_8)
    throw new Error('Not a UTF-8 database with a rollback journal');

  const table = recordsOf(file, 1)
    .map(valuesOf)
    .find(([type, title]) => textIn(type) === 'table' && textIn(title) === name);
  const [, , , root, definition] = table ?? [];
  if (!root) return undefined;
  const records = recordsOf(file, root.bytes.readUIntBE(0, root.bytes.length));
  return {
    definition: textIn(definition) ?? '',
    rows: records.map((record) => valuesOf(record).map(textIn)),
  };
}

/** The records of the tree at `root`, in the order of their row ids. */
function recordsOf(file: Buffer, root: number): Buffer[] {
  const pageSize = file.readUInt16BE(16) === 1 ? 65536 : file.readUInt16BE(16);
  const usable = pageSize - file.readUInt8(20);
  const visited = new Set<number>();

  function pageAt(number: number): Buffer {
    if (visited.has(number)) throw new Error('A page is used twice');
    if (number * pageSize > file.length) throw new Error('The file is cut short');
    visited.add(number);
    return file.subarray((number - 1) * pageSize, (number - 1) * pageSize + usable);
  }

  function walk(number: number): Buffer[] {
    const page = pageAt(number);
    const header = number === 1 ? FILE_HEADER_BYTES : 0;
    const cells = (offset: number) =>
      Array.from({ length: page.readUInt16BE(header + 3) }, (_, index) =>
        page.subarray(page.readUInt16BE(header + offset + 2 * index)),
      );
    if (page[header] === LEAF_PAGE) return cells(8).map(recordIn);
    if (page[header] !== INTERIOR_PAGE) throw new Error('Not a page of a table');
    return [...cells(12).map((cell) => cell.readUInt32BE(0)), page.readUInt32BE(header + 8)].flatMap(walk);
  }

  function recordIn(cell: Buffer): Buffer {
    const [size, rowId] = varint(cell, 0);
    const [, start] = varint(cell, rowId);
    if (size > file.length) throw new Error('A row is larger than the file');
    if (size <= usable - 35) return cell.subarray(start, start + size);

    const least = Math.floor(((usable - 12) * 32) / 255) - 23;
    const fitted = least + ((size - least) % (usable - 4));
    const local = fitted <= usable - 35 ? fitted : least;
    const parts = [cell.subarray(start, start + local)];
    for (let next = cell.readUInt32BE(start + local); next !== 0;) {
      const overflow = pageAt(next);
      parts.push(overflow.subarray(4));
      next = overflow.readUInt32BE(0);
    }
    return Buffer.concat(parts, size);
  }

  return walk(root);
}

interface Value {
  isText: boolean;
  bytes: Buffer;
}

const textIn = (value: Value | undefined): string | null => (value?.isText ? value.bytes.toString() : null);

function valuesOf(record: Buffer): Value[] {
  const [headerSize, firstType] = varint(record, 0);
  const values: Value[] = [];
  for (let at = firstType, start = headerSize; at < headerSize;) {
    const [type, next] = varint(record, at);
    const end = start + (FIXED_SIZES[type] ?? Math.floor((type - 12) / 2));
    values.push({ isText: type > 12 && type % 2 === 1, bytes: record.subarray(start, end) });
    [at, start] = [next, end];
  }
  return values;
}

function varint(bytes: Buffer, start: number): [value: number, end: number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}
