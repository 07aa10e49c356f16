/** One file's recorded changes across all roots, and who wrote each of its lines. */
import { readContent } from '../ledger/contents/contents';
import type { Ledger } from '../ledger/database/ledger';
import { promptOfTurn } from '../ledger/query/activity';
import { receiptsAt, rootOfReceipt } from '../ledger/query/receipts';
import { readSessionRecord } from '../ledger/query/sessions';
import { turnFinder } from '../ledger/query/turn-of-change';
import type { Change } from '../model/changed-file';
import { absolutePath } from '../model/paths';
import type { Receipt } from '../model/receipt';
import { Refusal } from '../model/refusal';
import { isBinary } from '../text/lines';
import { changeOf } from './files/net';
import { blameLines } from './lines/blame';
import type { DiffCache } from './lines/diff-cache';

export interface AuthoredChange extends Change {
  /** Null for an unattributed change. */
  root: { id: string; title: string; source: string } | null;
  /** The root's prompt that led to the change, or else the prompt of the session that made it. */
  prompt: string | null;
}

export interface Blame {
  changes: AuthoredChange[];
  /** For each line, an index into `changes`, or null for a line that is nobody's. */
  lines: (number | null)[];
}

/** Newest first. */
export function fileHistory(
  ledger: Ledger,
  diffs: DiffCache,
  spellings: readonly string[],
  limit?: number,
): AuthoredChange[] {
  return receiptsOfFile(ledger, spellings).reverse().slice(0, limit).map(changeDescriber(ledger, diffs));
}

export function blameFile(
  ledger: Ledger,
  diffs: DiffCache,
  spellings: readonly string[],
  contents: Buffer,
): Blame {
  if (isBinary(contents))
    throw new Refusal('A binary file has no lines. As in git, UTF-16 text counts as binary.');
  const read = (hash: string): Buffer => readContent(ledger, hash);
  const indexes = new Map<Receipt, number>();
  const lines = blameLines(contents, receiptsOfFile(ledger, spellings), read).map((receipt) => {
    if (receipt && !indexes.has(receipt)) indexes.set(receipt, indexes.size);
    return (receipt && indexes.get(receipt)) ?? null;
  });
  return { changes: [...indexes.keys()].map(changeDescriber(ledger, diffs)), lines };
}

/** `spellings` name one file. The first spelling under which anything is recorded counts. */
function receiptsOfFile(ledger: Ledger, spellings: readonly string[]): Receipt[] {
  return (
    spellings
      .map((path) => receiptsThroughRenames(ledger, absolutePath(path, null)))
      .find((receipts) => receipts.length > 0) ?? []
  );
}

/** Oldest first. Before the last rename to this path, the receipts are those of the earlier name. */
function receiptsThroughRenames(ledger: Ledger, path: string): Receipt[] {
  let history: Receipt[] = [];
  let receipts = receiptsAt(ledger, path);
  for (;;) {
    const index = receipts.findLastIndex((receipt) => receipt.movedFrom !== null);
    const rename = receipts[index];
    history = [...receipts.slice(Math.max(index, 0)), ...history];
    if (!rename?.movedFrom) return history;
    const seen = new Set(history.map(({ id }) => id));
    receipts = receiptsAt(ledger, rename.movedFrom).filter(
      ({ id, time }) => time <= rename.time && !seen.has(id),
    );
    receipts.length = receipts.findLastIndex(({ operation }) => operation === 'remove') + 1;
  }
}

function changeDescriber(ledger: Ledger, diffs: DiffCache): (receipt: Receipt) => AuthoredChange {
  const finders = new Map<number, ReturnType<typeof turnFinder>>();
  return (receipt) => {
    const root = rootOfReceipt(ledger, receipt.id);
    if (root === null) return { ...changeOf(null, receipt, diffs), root, prompt: null };
    const turnOf = finders.get(root) ?? turnFinder(ledger, root);
    finders.set(root, turnOf);
    const { id, title, source } = readSessionRecord(ledger, root);
    const prompt = promptOfTurn(ledger, turnOf(receipt)) ?? promptOfTurn(ledger, receipt.turn);
    return { ...changeOf(id, receipt, diffs), root: { id, title, source }, prompt };
  };
}
