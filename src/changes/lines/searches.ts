/** The places in the record where blame still has to look for some lines. */
import type { Moment } from './line-history';

/** Calls that overlap can each seem to have moved a line from the other, so the chase has to end somewhere. */
const MOST_MOVES = 500;

/** A line of the blamed file, and where it stands in an earlier text. */
export interface Traced {
  line: number;
  at: number;
}

interface Search extends Moment {
  /** The text that holds the lines. Null for the blamed contents, which need not be in the record. */
  hash: string | null;
  traced: Traced[];
}

/** Searches that reach one text at one moment go on together, so a history is not read for each. */
export class Searches {
  private readonly waiting = new Map<string, Search>();
  private readonly timesAdded: Uint16Array;

  constructor(lineCount: number) {
    this.timesAdded = new Uint16Array(lineCount);
  }

  add(moment: Moment | undefined, hash: string | null, lines: Traced[]): void {
    if (!moment) return;
    const { path, count } = moment;
    const traced = lines
      .filter(({ line }) => (this.timesAdded[line] = (this.timesAdded[line] ?? 0) + 1) <= MOST_MOVES)
      .concat(this.takeAt(moment, hash));
    if (traced.length > 0) this.waiting.set(keyOf(moment, hash), { path, count, hash, traced });
  }

  takeAt(moment: Moment, hash: string | null): Traced[] {
    const search = this.waiting.get(keyOf(moment, hash));
    this.waiting.delete(keyOf(moment, hash));
    return search?.traced ?? [];
  }

  /** The latest, because it may pass the others on its way back. */
  takeLatest(): Search | undefined {
    const [latest] = [...this.waiting.values()].sort((a, b) => b.count - a.count);
    return latest && { ...latest, traced: this.takeAt(latest, latest.hash) };
  }
}

const keyOf = ({ path, count }: Moment, hash: string | null): string => JSON.stringify([path, count, hash]);
