const MOST_ITEMS = 64;
const MOST_BYTES = 8 * 1024 * 1024;

/**
 * Hands on items several at a time, because each write to the ledger waits for the disk. The first batch has one item
 * and each later one twice as many, so that trouble with the ledger shows before much has been done.
 */
export class Batches<Item> {
  private items: Item[] = [];
  private bytes = 0;
  private size = 1;

  constructor(private readonly work: (batch: Item[]) => void) {}

  /** `bytes` is how much memory the item holds. */
  add(item: Item, bytes = 0): void {
    this.items.push(item);
    this.bytes += bytes;
    if (this.items.length >= this.size || this.bytes >= MOST_BYTES) this.finish();
  }

  /** Hands on the items that are waiting. */
  finish(): void {
    const batch = this.items;
    [this.items, this.bytes, this.size] = [[], 0, Math.min(this.size * 2, MOST_ITEMS)];
    if (batch.length > 0) this.work(batch);
  }
}
