/** What every transport does with messages: valid events go to the inbox, and the others leave a note there. */
import { deliver } from '../inbox/inbox';
import type { AhpEvent } from '../protocol/events';
import { SESSION_EXTENSION } from '../protocol/extensions';
import { problemsOf } from '../protocol/locate';
import type { Problem } from '../protocol/problem';
import type { StreamMessage } from '../protocol/read-stream';
import { logHookFault } from '../store/hook-log';
import type { Store } from '../store/paths';
import { Backlog, BacklogFull } from './backlog';
import { essentialsOf } from './essentials';
import { deliverRejections } from './rejections';

/** `full`: the backlog has reached its bound. `failed`: the store cannot be written. */
export type Delivery = 'delivered' | 'full' | 'failed';

export interface ReceiverOptions {
  now?: () => number;
  onProblem?: (problem: Problem) => void;
  onFault?: (error: unknown) => void;
}

const MOST_HELD = 1000;
const MOST_TURNS = 1000;

export class Receiver {
  private readonly now: () => number;
  private readonly backlog: Backlog;
  /** Progress events that wait for the next delivery. */
  private held: string[] = [];
  private readonly deliveredTurns = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly options: ReceiverOptions = {},
  ) {
    this.now = options.now ?? Date.now;
    this.backlog = new Backlog(store.inbox, this.now);
  }

  /** Takes messages that came together, as one entry of the inbox. */
  take(messages: readonly StreamMessage[]): Delivery {
    const events: AhpEvent[] = [];
    const lines: string[] = [];
    for (const message of messages) {
      const { verdict } = message;
      if (verdict.kind === 'event') {
        events.push(verdict.event);
        lines.push(essentialsOf(verdict.event, verdict.pointer === ''));
      } else if (verdict.kind === 'invalid' && this.options.onProblem) {
        for (const problem of problemsOf(message, verdict.problems)) this.options.onProblem(problem);
      }
    }
    this.attempt(() => deliverRejections(this.store, messages));

    const canWait = events.every((event) => this.tellsNothingNew(event));
    if (canWait && this.held.length + lines.length <= MOST_HELD) {
      this.held.push(...lines);
      return 'delivered';
    }
    const delivery = this.deliverWithHeld(lines);
    if (this.deliveredTurns.size > MOST_TURNS) this.deliveredTurns.clear();
    if (delivery === 'delivered') for (const event of events) this.deliveredTurns.add(turnOf(event));
    return delivery;
  }

  close(): void {
    if (this.held.length > 0) this.deliverWithHeld([]);
  }

  /** Runs a write to the store. A failure also goes to the hook's log, as nobody may be watching. */
  attempt(write: () => void): Delivery {
    try {
      write();
      return 'delivered';
    } catch (error) {
      logHookFault(this.store, new Date(this.now()), 'ahp', error);
      this.options.onFault?.(error);
      return error instanceof BacklogFull ? 'full' : 'failed';
    }
  }

  /**
   * Progress comes once per streamed token, and of it the ledger keeps only the identity. Within a turn that is
   * already in the inbox it gets no file of its own: losing it in a crash loses nothing that is shown.
   */
  private tellsNothingNew(event: AhpEvent): boolean {
    return (
      (event.type === 'turn.progress' || event.type === 'tool.progress') &&
      event.extensions?.[SESSION_EXTENSION] === undefined &&
      this.deliveredTurns.has(turnOf(event))
    );
  }

  private deliverWithHeld(lines: string[]): Delivery {
    const all = [...this.held, ...lines];
    return this.attempt(() => {
      this.backlog.admit(all.reduce((sum, line) => sum + line.length, 0));
      deliver(this.store, 'received', all);
      this.held = [];
    });
  }
}

function turnOf({ source, session, turn }: AhpEvent): string {
  return JSON.stringify([source, session?.id, session?.agent?.id, session?.cwd, turn?.id]);
}
