/** Who wrote and last changed the lines of one file that no weave accounts for, because those changes have expired. */
import { keptLinesAt } from '../../ledger/contents/kept-lines';
import { receiptById } from '../../ledger/query/receipts';
import { appendTo, once } from '../../model/maps';
import type { Look } from '../fate/look';
import { contentLines } from '../lines/authors';
import { lettersIn } from '../lines/moved-blocks';
import type { Edit, Line, Slot, Step, Version } from '../lines/strands';
import { decodeExcerpts, type Excerpt } from './excerpts';
import { findExcerpts, LEAST_LETTERS_ALONE } from './find-excerpts';
import { type KnownWords, Words } from './words';

/** What one expired change left in a line. */
export interface KeptLine {
  owner: Edit;
  author: Edit | undefined;
  hasSameLayout: boolean;
}

interface KeptExcerpt {
  excerpt: Excerpt;
  receipt: number;
  author: number | null;
}

export class KeptWriters {
  private loaded: KeptExcerpt[] | undefined;
  private readonly words: KnownWords = new Map();
  // Weak, because a trace goes through many versions that no weave holds.
  private readonly found = new WeakMap<Version, Map<Slot, KeptLine[]>>();
  private readonly copies = new Map<Step, Map<Line, KeptLine>>();
  private ownHashes: Set<number> | undefined;

  /** `edits` is shared by all files, so that one receipt is one edit. */
  constructor(
    private readonly look: Look,
    private readonly paths: readonly string[],
    private readonly edits: Map<number, Edit | undefined>,
  ) {}

  private get excerpts(): KeptExcerpt[] {
    return (this.loaded ??= keptLinesAt(this.look.ledger, this.paths).flatMap(({ receipt, author, prints }) =>
      decodeExcerpts(prints).map((excerpt) => ({ excerpt, receipt, author })),
    ));
  }

  /** The expired changes that left the line's words where it stands, oldest first. */
  of({ slot, step }: Line): KeptLine[] {
    if (this.excerpts.length === 0) return [];
    // The neighbours may have been kept from a newer version than the one in which the weave first saw the line.
    return (slot.lastIn && this.foundIn(slot.lastIn).get(slot)) ?? this.foundIn(step.after).get(slot) ?? [];
  }

  /**
   * The expired change whose line a session's command only brought here again, as `git cherry-pick -n` does. The weave has
   * the same rule for changes that still have their contents.
   */
  originalOf(line: Line): KeptLine | undefined {
    const { step, slot } = line;
    const receipt = step.edit?.receipts[0];
    if (!receipt || receipt.attribution === 'exact' || this.excerpts.length === 0) return undefined;
    if (slot.removals.some((removal) => removal.step.after.order < step.after.order)) return undefined;
    return once(this.copies, step, () => this.copiesIn(step, receipt.time)).get(line);
  }

  /** A command may write a short line again by itself, so it has to bring enough of one change. */
  private copiesIn(step: Step, time: string): Map<Line, KeptLine> {
    const isEnough = (lines: readonly Line[]): boolean =>
      lettersIn(lines.map(({ slot }) => slot.text).join('')) >= LEAST_LETTERS_ALONE;
    const added = contentLines(step.after).filter((line) => line.step === step);
    // This spares most changes the search through their whole file.
    const words = new Words(added.map(({ slot }) => slot.text));
    const hashes = (this.ownHashes ??= new Set(
      this.excerpts.flatMap(({ excerpt }) => excerpt.flatMap(({ isOwn, hash }) => (isOwn ? hash : []))),
    ));
    if (!isEnough(added.filter((_, at) => hashes.has(words.hashOfLine(at))))) return new Map();

    const found = this.foundIn(step.after);
    const copies = added.flatMap((line): [Line, KeptLine][] => {
      const original = found
        .get(line.slot)
        ?.findLast(({ owner, hasSameLayout }) => hasSameLayout && owner.receipts[0].time < time);
      return original ? [[line, original]] : [];
    });
    const byOwner = [...Map.groupBy(copies, ([, { owner }]) => owner).values()];
    return new Map(byOwner.filter((its) => isEnough(its.map(([line]) => line))).flat());
  }

  private foundIn(version: Version): Map<Slot, KeptLine[]> {
    return once(this.found, version, () => {
      const slots = contentLines(version).map(({ slot }) => slot);
      const found = findExcerpts(
        this.excerpts.map(({ excerpt }) => excerpt),
        slots.map(({ text }) => text),
        this.words,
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
