/** Walks the b-trees of a damaged database, and gives every entry that is whole. */
import { PAGE_BYTES, type Pages } from './pages';
import { Cursor, type Value, valuesOf } from './records';

/** A table with row ids is a `table` tree. An index and a table WITHOUT ROWID are `index` trees. */
export type TreeKind = 'table' | 'index';

export interface Tree {
  root: number;
  kind: TreeKind;
}

export interface Entry {
  rowid: number | undefined;
  values: Value[];
}

const PAGE_TYPES = { table: { interior: 5, leaf: 13 }, index: { interior: 2, leaf: 10 } };
const FILE_HEADER_BYTES = 100;
const OVERFLOW_BYTES = PAGE_BYTES - 4;
const LEAST_LOCAL_BYTES = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
const MOST_LOCAL_BYTES = { table: PAGE_BYTES - 35, index: Math.floor(((PAGE_BYTES - 12) * 64) / 255) - 23 };
const ZEROS = Buffer.alloc(PAGE_BYTES);

const MAP_ENTRY_BYTES = 5;
const MAP_ENTRIES = Math.floor(PAGE_BYTES / MAP_ENTRY_BYTES);
const MAP_TYPE_OF_CHILD = 5;
/** The page at 1 GiB is never used, because SQLite locks its bytes. */
const LOCK_PAGE = 2 ** 30 / PAGE_BYTES + 1;

interface Node {
  entries: Entry[];
  children: number[];
  isWhole: boolean;
}

export class Trees {
  private readonly childrenByParent: Map<number, Set<number>>;

  constructor(private readonly pages: Pages) {
    this.childrenByParent = readPointerMap(pages);
  }

  hasRootOf({ root, kind }: Tree): boolean {
    return Object.values(PAGE_TYPES[kind]).includes(this.pages.read(root)?.[0] ?? 0);
  }

  /** Returns false if some of the tree's entries may be missing. */
  walk({ root, kind }: Tree, take: (entry: Entry) => void): boolean {
    let isWhole = true;
    const reached = new Set([root]);
    for (const page of reached) {
      const node = this.nodeAt(page, kind);
      node.entries.forEach(take);
      const mapped = this.childrenByParent.get(page) ?? new Set();
      const isTrusted = node.isWhole && node.children.every((child) => mapped.has(child));
      // A table's interior page holds no rows, so nothing is lost with it if the pointer map names its children.
      if (!node.isWhole && !(kind === 'table' && mapped.size > 0)) isWhole = false;
      const children = node.isWhole || mapped.size === 0 ? node.children : [];
      for (const child of isTrusted ? children : [...children, ...mapped]) reached.add(child);
    }
    return isWhole;
  }

  private nodeAt(number: number, kind: TreeKind): Node {
    const node: Node = { entries: [], children: [], isWhole: false };
    const page = this.pages.read(number);
    const start = number === 1 ? FILE_HEADER_BYTES : 0;
    const isInterior = page?.[start] === PAGE_TYPES[kind].interior;
    if (!page || (!isInterior && page[start] !== PAGE_TYPES[kind].leaf)) return node;
    if (isInterior) node.children.push(page.readUInt32BE(start + 8));
    const [cells, pointersAt] = [page.readUInt16BE(start + 3), start + (isInterior ? 12 : 8)];
    const pointersEnd = pointersAt + 2 * cells;
    if (pointersEnd > PAGE_BYTES) return node;

    let usedBytes = 0;
    for (let pointer = pointersAt; pointer < pointersEnd; pointer += 2) {
      const cellAt = page.readUInt16BE(pointer);
      if (cellAt < pointersEnd) continue;
      const cell = new Cursor(page, cellAt);
      try {
        if (isInterior) node.children.push(cell.pageNumber());
        if (isInterior && kind === 'table') cell.varint();
        else node.entries.push(this.entryAt(cell, kind));
        usedBytes += Math.max(4, cell.at - cellAt);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
      }
    }
    // The page is whole if the cells that were read and its free space add up to it.
    node.isWhole = page.readUInt16BE(start + 5) + usedBytes + freeBytesOf(page, start) === PAGE_BYTES;
    return node;
  }

  /** Throws a `RangeError` unless the entry is whole. */
  private entryAt(cell: Cursor, kind: TreeKind): Entry {
    const size = cell.varint();
    const rowid = kind === 'table' ? cell.varint() : undefined;
    if (size <= MOST_LOCAL_BYTES[kind]) return { rowid, values: valuesOf(cell.take(size)) };
    const surplus = LEAST_LOCAL_BYTES + ((size - LEAST_LOCAL_BYTES) % OVERFLOW_BYTES);
    const local = cell.take(surplus <= MOST_LOCAL_BYTES[kind] ? surplus : LEAST_LOCAL_BYTES);
    const rest = this.overflowFrom(cell.pageNumber(), Math.ceil((size - local.length) / OVERFLOW_BYTES));
    return { rowid, values: valuesOf(Buffer.concat([local, ...rest], size)) };
  }

  private overflowFrom(first: number, count: number): Buffer[] {
    const parts = new Map<number, Buffer>();
    let next = first;
    while (parts.size < count) {
      const page = parts.has(next) ? undefined : this.pages.read(next);
      // A wiped page would pass for the end of a chain, but no value of ours ends in a page of zeros.
      if (!page || page.equals(ZEROS)) throw new RangeError('An overflow page is missing.');
      parts.set(next, page.subarray(4));
      next = page.readUInt32BE();
    }
    if (next !== 0) throw new RangeError('An overflow chain does not end.');
    return [...parts.values()];
  }
}

/** The free bytes between a page's cells: fragments, and a list of blocks in rising order. */
function freeBytesOf(page: Buffer, start: number): number {
  let free = page.readUInt8(start + 7);
  let last = 0;
  for (let block = page.readUInt16BE(start + 1); block > last && block <= PAGE_BYTES - 4;) {
    free += page.readUInt16BE(block + 2);
    [last, block] = [block, page.readUInt16BE(block)];
  }
  return free;
}

/** A ledger has auto_vacuum on, so SQLite notes each page's parent. That finds the pages below a destroyed one. */
function readPointerMap(pages: Pages): Map<number, Set<number>> {
  const childrenByParent = new Map<number, Set<number>>();
  for (let first = 2; first <= pages.count; first += MAP_ENTRIES + 1) {
    const mapPage = first === LOCK_PAGE ? first + 1 : first;
    const map = pages.read(mapPage) ?? ZEROS;
    const last = Math.min(first + MAP_ENTRIES, pages.count);
    for (let page = mapPage + 1, at = 0; page <= last; page++, at += MAP_ENTRY_BYTES) {
      if (map[at] !== MAP_TYPE_OF_CHILD) continue;
      const parent = map.readUInt32BE(at + 1);
      childrenByParent.set(parent, (childrenByParent.get(parent) ?? new Set<number>()).add(page));
    }
  }
  return childrenByParent;
}
