/** Tells a trail's own lines from the other changed lines of its file, and which of them are marked as reviewed. */
import type { LineCounts } from '../../model/fate';
import type { Receipt } from '../../model/receipt';
import { isTextLine } from '../lines/file-text';
import type { ChangedLine } from '../lines/owned-diff';
import type { Edit } from '../lines/strands';

/** One line that a receipt added or removed. */
export interface TrailLine {
  receipt: number;
  /** As in `Piece`. A mark of review is kept by it. */
  key: number;
  /** Null for a name, a mode or a binary file's contents. */
  counts: keyof LineCounts | null;
}

export const idOfLine = ({ receipt, key }: Pick<TrailLine, 'receipt' | 'key'>): string => `${receipt} ${key}`;

export function lineOfId(id: string): Pick<TrailLine, 'receipt' | 'key'> {
  const [receipt = NaN, key = NaN] = id.split(' ').map(Number);
  return { receipt, key };
}

export class TrailLines {
  private readonly receipts: Map<number, Receipt>;

  constructor(receipts: readonly Receipt[]) {
    this.receipts = new Map(receipts.map((receipt) => [receipt.id, receipt]));
  }

  /** The trail's receipt of the edit, if it has one. */
  receiptIn({ receipts }: Edit): Receipt | undefined {
    for (const { id } of receipts) if (this.receipts.has(id)) return this.receipts.get(id);
    return undefined;
  }

  of({ piece, kind, text }: Omit<ChangedLine, 'line'>): TrailLine | undefined {
    const receipt = piece && this.receiptIn(piece.edit);
    return receipt && { receipt: receipt.id, key: piece.key, counts: isTextLine(text) ? kind : null };
  }

  among(changes: readonly ChangedLine[]): TrailLine[] {
    return changes.flatMap((change) => this.of(change) ?? []);
  }

  /** Each receipt has a mark, whichever lines that covers. */
  get isEachMarked(): boolean {
    return [...this.receipts.values()].every(({ reviewed }) => reviewed);
  }

  isReviewed({ receipt: id, key }: Pick<TrailLine, 'receipt' | 'key'>): boolean {
    const receipt = this.receipts.get(id);
    if (!receipt?.reviewed) return false;
    return receipt.reviewedLines?.some(([first, last]) => key >= first && key <= last) ?? true;
  }
}

export const countsOf = (lines: readonly Pick<TrailLine, 'counts'>[]): LineCounts => ({
  added: lines.filter(({ counts }) => counts === 'added').length,
  removed: lines.filter(({ counts }) => counts === 'removed').length,
});
