/** One file's recorded changes across all roots, and who wrote each of its lines. */
import { readContent } from '../ledger/contents/contents';
import type { Ledger } from '../ledger/database/ledger';
import { promptOfTurn } from '../ledger/query/activity';
import { rootOfReceipt } from '../ledger/query/receipts';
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
import { LineHistory } from './lines/line-history';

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
  const history = new LineHistory(ledger);
  return receiptsThroughRenames(history, recordedPath(history, spellings))
    .slice(0, limit)
    .map(changeDescriber(ledger, diffs));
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
  const history = new LineHistory(ledger);
  const lines = blameLines(contents, recordedPath(history, spellings), history, read).map((receipt) => {
    if (receipt && !indexes.has(receipt)) indexes.set(receipt, indexes.size);
    return (receipt && indexes.get(receipt)) ?? null;
  });
  return { changes: [...indexes.keys()].map(changeDescriber(ledger, diffs)), lines };
}

/** `spellings` name one file. The first spelling under which anything is recorded counts. */
function recordedPath(history: LineHistory, spellings: readonly string[]): string {
  const paths = spellings.map((path) => absolutePath(path, null));
  return paths.find((path) => history.receiptsAt(path).length > 0) ?? '';
}

/** Newest first. Before the last rename to this path, the receipts are those of the earlier name. */
function receiptsThroughRenames(history: LineHistory, path: string): Receipt[] {
  const found = new Set<Receipt>();
  let pending = [...history.receiptsAt(path)];
  for (let receipt = pending.pop(); receipt && !found.has(receipt); receipt = pending.pop()) {
    found.add(receipt);
    if (receipt.movedFrom === null) continue;
    const source = history.sourceOf(receipt);
    pending = source ? history.receiptsAt(source.path).slice(0, source.count + 1) : [];
  }
  return [...found];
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
