/** Who wrote and last changed the lines of one file that no weave accounts for, because those changes have expired. */
import { keptLinesAt } from '../../ledger/contents/kept-lines';
import { receiptById } from '../../ledger/query/receipts';
import { appendTo, once } from '../../model/maps';
import type { Look } from '../fate/look';
import { contentLines } from '../lines/authors';
import type { Edit, Line, Slot, Version } from '../lines/strands';
import { decodeExcerpts, type Excerpt } from './excerpts';
import { findExcerpts } from './find-excerpts';

/** What one expired change left in a line. */
export interface KeptLine {
  owner: Edit;
  author: Edit | undefined;
  hasSameLayout: boolean;
}

export class KeptWriters {
  private readonly excerpts: { excerpt: Excerpt; receipt: number; author: number | null }[];
  private readonly found = new Map<Version, Map<Slot, KeptLine[]>>();

  /** `edits` is shared by all files, so that one receipt is one edit. */
  constructor(
    private readonly look: Look,
    paths: readonly string[],
    private readonly edits: Map<number, Edit | undefined>,
  ) {
    this.excerpts = keptLinesAt(look.ledger, paths).flatMap(({ receipt, author, prints }) =>
      decodeExcerpts(prints).map((excerpt) => ({ excerpt, receipt, author })),
    );
  }

  /** The expired changes that left the line's words where it stands, oldest first. */
  of({ slot, step }: Line): KeptLine[] {
    if (this.excerpts.length === 0) return [];
    // The neighbours may have been kept from a newer version than the one in which the weave first saw the line.
    return (slot.lastIn && this.foundIn(slot.lastIn).get(slot)) ?? this.foundIn(step.after).get(slot) ?? [];
  }

  private foundIn(version: Version): Map<Slot, KeptLine[]> {
    return once(this.found, version, () => {
      const slots = contentLines(version).map(({ slot }) => slot);
      const found = findExcerpts(
        this.excerpts.map(({ excerpt }) => excerpt),
        slots.map(({ text }) => text),
      );
      const bySlot = new Map<Slot, KeptLine[]>();
      this.excerpts.forEach(({ receipt, author }, at) => {
        for (const { line, hasSameLayout } of found[at] ?? []) {
          const [slot, owner] = [slots[line], this.editOf(receipt)];
          if (slot && owner) appendTo(bySlot, slot, { owner, author: this.editOf(author), hasSameLayout });
        }
      });
      return bySlot;
    });
  }

  /** Undefined for a change that has been disowned since. */
  private editOf(id: number | null): Edit | undefined {
    if (id === null) return undefined;
    return once(this.edits, id, () => {
      const receipt = receiptById(this.look.ledger, id);
      const root = receipt ? this.look.rootOf(receipt) : null;
      return receipt && root !== null ? { receipts: [receipt], root } : undefined;
    });
  }
}
