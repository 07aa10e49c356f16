import { hash } from 'node:crypto';

/** The same seed gives the same draws on every machine. */
export class Dice {
  draws = 0;

  constructor(private seed: number) {}

  below(count: number): number {
    return hash('sha256', `${this.seed} ${this.draws++}`, 'buffer').readUInt32LE() % count;
  }

  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)];
  }
}
