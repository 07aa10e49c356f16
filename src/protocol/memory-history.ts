import type { EventHistory, KnownEvent } from './event-lineage';

interface SourceHistory {
  events: Map<string, KnownEvent>;
  children: Map<string, KnownEvent[]>;
  shortcuts: Map<string, string>;
}

/** What an event takes in the maps besides its texts, roughly. */
const BYTES_PER_EVENT = 256;

/** The history of one stream that is checked and not recorded. */
export class MemoryHistory implements EventHistory {
  /** An estimate of the memory that it holds. */
  bytes = 0;
  private readonly sources = new Map<string, SourceHistory>();

  /** Stores the `known` of a verdict, in place of an earlier view of that event. */
  add(source: string, known: KnownEvent): void {
    const history = this.sources.get(source) ?? {
      events: new Map(),
      children: new Map(),
      shortcuts: new Map(),
    };
    this.sources.set(source, history);
    const { events, children }: SourceHistory = history;
    const stored = events.get(known.id);
    if (stored) {
      Object.assign(stored, known);
      return;
    }
    const texts = [source, known.id, known.parent, known.subject];
    this.bytes += texts.reduce((sum, text) => sum + (text?.length ?? 0), BYTES_PER_EVENT);
    const copy = { ...known };
    events.set(known.id, copy);
    if (known.parent === null) return;
    const siblings = children.get(known.parent);
    if (siblings) siblings.push(copy);
    else children.set(known.parent, [copy]);
  }

  get(source: string, id: string): KnownEvent | undefined {
    return this.sources.get(source)?.events.get(id);
  }

  childrenOf(source: string, id: string): Iterable<KnownEvent> {
    return this.sources.get(source)?.children.get(id) ?? [];
  }

  shortcut(source: string, id: string): string | undefined {
    return this.sources.get(source)?.shortcuts.get(id);
  }

  setShortcut(source: string, id: string, ancestor: string): void {
    this.sources.get(source)?.shortcuts.set(id, ancestor);
  }
}
