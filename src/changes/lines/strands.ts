/** What a weave is made of. `weave.ts` builds it, and `owned-diff.ts` and `authors.ts` read it. */
import type { Receipt } from '../../model/receipt';

/** One session's change of a file. A `shared` change has a receipt for each session that may have made it. */
export interface Edit {
  receipts: [Receipt, ...Receipt[]];
  /** The other half of a rename. */
  removal?: Receipt;
  /** The row id of the first receipt's root. */
  root: number;
}

/** One text at one place in the file. It stays the same slot when the line leaves the file and comes back. */
export interface Slot {
  id: number;
  /** Without its ending. */
  text: string;
  /** The last recorded version that had it, and when that was seen, counted like a version's `order`. */
  lastIn?: Version;
  lastSeen: number;
  /** Oldest first. What git or the person took out is not among them. */
  removals: Removal[];
}

/** A slot as one step filled it. Later versions share the line for as long as nobody changes it. */
export interface Line {
  slot: Slot;
  step: Step;
  /** Its position in the step's `after`. */
  at: number;
  /** Missing for the lines of the person, of git, and from before the record. */
  owner?: Edit;
  /** The line that had the slot before. */
  earlier?: Line;
  /** The step changed nothing but the line's ending. */
  isEndingOnly?: boolean;
}

export interface Version {
  /** When it was first seen. It counts up through the record. */
  order: number;
  lines: Line[];
}

/** How a version came from the one before: by a receipt, or in a way that was not seen. */
export interface Step {
  before: Version;
  after: Version;
  /** Both are missing unless a session made the step. */
  edit?: Edit;
  removals?: Removal[];
  /** The newest versions under other paths, from which an unseen merge may have brought lines. */
  elsewhere: Version[];
}

export interface Removal {
  edit: Edit;
  step: Step;
  line: Line;
  /** The line's position in the step's `before`. */
  at: number;
  /** What the same hunk added. All of a hunk's removals share the list. */
  replacement: Line[];
  /** The checkout, or the folder without git, in which it was made. */
  top: string;
  putBackBy?: Edit | 'revert';
}

export const textsOf = ({ lines }: Version): string[] => lines.map(({ slot }) => slot.text);

export const slotsOf = ({ lines }: Version): Set<Slot> => new Set(lines.map(({ slot }) => slot));
