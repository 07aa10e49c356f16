/** A cache that forgets what was used longest ago. */
export class RecentCache<Value> {
  private readonly entries = new Map<string, { version: string; value: Value }>();

  constructor(private readonly capacity: number) {}

  has(key: string): boolean {
    return this.entries.has(key);
  }

  get(key: string, make: () => Value): Value {
    return this.getVersion(key, '', make);
  }

  /** A key has one value, which is made anew when its version changes. */
  getVersion(key: string, version: string, make: () => Value): Value {
    const known = this.entries.get(key);
    const entry = known?.version === version ? known : { version, value: make() };
    this.entries.delete(key);
    this.entries.set(key, entry);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value ?? '');
    return entry.value;
  }
}
