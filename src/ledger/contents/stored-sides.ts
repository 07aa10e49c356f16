/** Stores a side from a capture or an AHP content part, reads it back from a row, and compares stored sides. */
import type { CapturedSide, FileMode, StoredSide } from '../../model/file-state';
import type { Operation } from '../../model/receipt';
import type { Part } from '../../protocol/events';
import type { Ledger } from '../database/ledger';
import { putContent } from './contents';

export interface StoredSides {
  before: StoredSide;
  after: StoredSide;
}

/** What the ledger needs from outside to store a side. */
export interface ContentSources {
  maxFileBytes: number;
  secretPatterns: readonly string[];
  /** The bytes of an upload that is still waiting for its first event. */
  readUpload(ref: string): Buffer | undefined;
  /** Erases an upload that turned out to be a secret's contents. */
  discardUpload(ref: string): void;
}

export const withoutBytes = (state: Exclude<StoredSide['state'], 'bytes'>): StoredSide => ({
  state,
  content: null,
  mode: null,
  print: null,
});

const withContent = (content: number): StoredSide => ({ state: 'bytes', content, mode: null, print: null });

export function storeCaptured(ledger: Ledger, side: CapturedSide): StoredSide {
  switch (side.kind) {
    case 'absent':
      return withoutBytes('absent');
    case 'unknown':
      return { ...withoutBytes(side.reason), mode: side.mode ?? null, print: side.fingerprint ?? null };
    case 'bytes':
      return {
        ...withContent(putContent(ledger, Buffer.from(side.base64, 'base64'))),
        mode: side.mode ?? null,
      };
  }
}

export function storePart(ledger: Ledger, part: Part | undefined, sources: ContentSources): StoredSide {
  if (!part) return withoutBytes('not-reported');
  if (part.text !== undefined) return storeBytes(ledger, Buffer.from(part.text), sources);
  if (part.body) return storeUpload(ledger, part.body.ref, sources);
  return withoutBytes(part.gap ? 'not-reported' : 'withheld');
}

function storeBytes(ledger: Ledger, bytes: Uint8Array, { maxFileBytes }: ContentSources): StoredSide {
  return bytes.length > maxFileBytes ? withoutBytes('too-large') : withContent(putContent(ledger, bytes));
}

function storeUpload(ledger: Ledger, ref: string, sources: ContentSources): StoredSide {
  const known = ledger.get<{ id: number }>('SELECT content_id AS id FROM uploads WHERE ref = ?', ref);
  if (known) return withContent(known.id);
  const bytes = sources.readUpload(ref);
  const side = bytes ? storeBytes(ledger, bytes, sources) : withoutBytes('not-reported');
  if (side.content !== null)
    ledger.run('INSERT INTO uploads (ref, content_id) VALUES (?, ?)', ref, side.content);
  return side;
}

export const holdsUpload = (ledger: Ledger, ref: string): boolean =>
  ledger.get('SELECT 1 FROM uploads WHERE ref = ?', ref) !== undefined;

/** Whether the side can be compared with others: it has bytes or a fingerprint, or is absent. */
export const isIdentifiable = (side: StoredSide): boolean =>
  side.state === 'bytes' || side.state === 'absent' || side.print !== null;

/** True only when the two are known to be the same. */
export function sameSide(a: StoredSide, b: StoredSide): boolean {
  if (a.mode !== null && b.mode !== null && a.mode !== b.mode) return false;
  if (a.print !== null) return a.print === b.print;
  return isIdentifiable(a) && a.state === b.state && a.content === b.content;
}

export function operationOfStored({ before, after }: StoredSides): Operation {
  if (before.state === 'absent') return 'create';
  return after.state === 'absent' ? 'remove' : 'update';
}

type Columns<Name extends string> = Record<`${Name}_state`, StoredSide['state']> &
  Record<`${Name}_content`, number | null> &
  Record<`${Name}_mode`, FileMode | null> &
  Partial<Record<`${Name}_print`, string | null>>;

export type SideColumns = Columns<'before'> & Columns<'after'>;

export function sidesOf(row: SideColumns): StoredSides {
  const side = (name: 'before' | 'after'): StoredSide => ({
    state: row[`${name}_state`],
    content: row[`${name}_content`],
    mode: row[`${name}_mode`],
    print: row[`${name}_print`] ?? null,
  });
  return { before: side('before'), after: side('after') };
}
