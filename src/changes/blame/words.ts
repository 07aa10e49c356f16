/** A file as one run of words, in which any stretch can be hashed at once. Its layout plays no part. */
import { once } from '../../model/maps';
import { wordListOf } from '../../text/layout';

const BASE = 0x2c1b3c6d;

/** Kept fingerprints are made with this, so it must never change. */
export function hashOfText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/** The hashes of each line's words. The versions of a file share most of their lines. */
export type KnownWords = Map<string, number[]>;

export class Words {
  /** The number of words before each line, and last the number of them all. */
  private readonly starts = [0];
  private readonly lineStarts: Set<number>;
  /** A polynomial hash of the first N words, and the base to the power of N. */
  private readonly sums = [0];
  private readonly powers = [1];

  constructor(
    readonly lines: readonly string[],
    known: KnownWords = new Map(),
  ) {
    let [sum, power] = [0, 1];
    for (const line of lines) {
      for (const word of once(known, line, () => wordListOf(line).map(hashOfText))) {
        this.sums.push((sum = (Math.imul(sum, BASE) + word) | 0));
        this.powers.push((power = Math.imul(power, BASE)));
      }
      this.starts.push(this.sums.length - 1);
    }
    this.lineStarts = new Set(this.starts);
  }

  startOf(line: number): number {
    return this.starts[line] ?? NaN;
  }

  /** NaN outside the file. */
  countIn(line: number): number {
    return this.startOf(line + 1) - this.startOf(line);
  }

  isBetweenLines(position: number): boolean {
    return this.lineStarts.has(position);
  }

  /** Undefined if the file has no such stretch. */
  hashOf(start: number, count: number): number | undefined {
    const [before, after] = [this.sums[start], this.sums[start + count]];
    if (before === undefined || after === undefined) return undefined;
    return (after - Math.imul(before, this.powers[count] ?? 0)) >>> 0;
  }

  hashOfLine(line: number): number {
    return this.hashOf(this.startOf(line), this.countIn(line)) ?? 0;
  }
}
