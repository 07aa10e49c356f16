/** Reads the recorded contents of a receipt's sides, as far as the asking session may see them. */
import { readContent } from '../ledger/contents/contents';
import type { Ledger } from '../ledger/database/ledger';
import { reachReceipt } from '../ledger/query/receipts';
import { resolveSession } from '../ledger/query/sessions';
import type { FileState } from '../model/file-state';
import type { EvidenceKey, SideName } from '../model/receipt';
import { Refusal } from '../model/refusal';
import { ownLines } from './lines/own-lines';
import { revertWritesSince } from './revert-writes';
import { receiptsIn, trailIn } from './scope';
import { UNKNOWN_REASONS } from './wording';

export function evidenceState(
  ledger: Ledger,
  { session, receipt: id, side, ...narrowing }: EvidenceKey,
): FileState {
  const read = (hash: string): Buffer => readContent(ledger, hash);
  const receipt = reachReceipt(ledger, session === null ? null : resolveSession(ledger, session), id);
  if (side === 'own' && session !== null) {
    const receipts =
      trailIn(ledger, { session, ...narrowing }, receipt.path, receipt.imported)?.receipts ?? [];
    const upTo = receipts.slice(0, receipts.findIndex((each) => each.id === id) + 1);
    const own = ownLines(upTo, read, revertWritesSince(ledger, upTo));
    if (own.kind === 'mixed')
      throw new Refusal("This session's own lines can no longer be told from the others.");
    if (own.kind === 'merged') return own.after;
  }
  const recorded = receipt[side === 'own' ? 'after' : side];
  return recorded.kind === 'bytes' ? { kind: 'bytes', bytes: read(recorded.hash) } : recorded;
}

/** A file's bytes before the session's first change, or after its last. `paths` are spellings of the file's path. */
export function firstOrLastBytes(
  ledger: Ledger,
  session: string,
  paths: readonly string[],
  name: SideName,
): Buffer {
  const receipts =
    paths.map((path) => receiptsIn(ledger, { session }, path)).find((found) => found.length > 0) ?? [];
  // Live receipts are the better evidence, so imported ones are used only if there are no live ones.
  const live = receipts.filter((receipt) => !receipt.imported);
  let receipt = (live.length > 0 ? live : receipts).at(name === 'before' ? 0 : -1);
  // A renamed file's `before` is what it held under its earlier name, as in its diff.
  if (name === 'before' && receipt?.movedFrom)
    receipt = trailIn(ledger, { session }, receipt.path, receipt.imported)?.first ?? receipt;
  if (!receipt)
    throw new Refusal(`Neither this session nor a descendant recorded a change of ${paths[0] ?? ''}.`);
  const side = receipt[name];
  if (side.kind === 'bytes') return readContent(ledger, side.hash);
  throw new Refusal(
    side.kind === 'absent'
      ? `${receipt.path} was absent ${name} this session's changes: there was no such file.`
      : `The contents of ${receipt.path} are unknown: ${UNKNOWN_REASONS[side.reason]}.`,
  );
}
