/** The thread that holds every watch, and answers the threads that record. It runs no git, and never polls. */
import type { MessagePort } from 'node:worker_threads';
import { codeOf } from '../../model/refusal';
import type { Store } from '../../store/paths';
import {
  type CheckoutWatch,
  updateWatchedCheckouts,
  writeWatchedCheckouts,
} from '../../store/resident/watched-checkouts';
import type { WatcherLine } from './client';
import { EventQueue } from './event-queue';
import type { Answer, FromWatcher, ToWatcher } from './messages';
import { WatchedCheckout } from './watched-checkout';

/** Each submodule is a checkout too. Git scans any further ones. */
const MOST_CHECKOUTS = 32;
/** A checkout is dropped when it has not been watched for a call for this long. One with an obstacle is then tried anew. */
const UNUSED_MS = 10 * 60_000;

/** `parent` sends a line for each thread that will ask. */
export function serveWatcher(store: Store, parent: MessagePort): void {
  const checkouts = new Checkouts(store);
  parent.on('message', ({ port, answered }: WatcherLine) => {
    port.on('message', (message: ToWatcher) => {
      if ('finding' in message) {
        checkouts.at(message.root)?.learn(message.finding);
        return;
      }
      checkouts.ask(message.root, (answer) => {
        port.postMessage({ question: message.question, answer } satisfies FromWatcher);
        Atomics.add(answered, 0, 1);
        Atomics.notify(answered, 0);
      });
    });
  });
}

class Checkouts {
  private readonly byRoot = new Map<string, { checkout: WatchedCheckout; unused: NodeJS.Timeout }>();
  private queue: EventQueue | undefined;
  /** Why nothing at all can be watched, and when that was found. */
  private obstacle: { root: string; reason: string; at: number } | undefined;

  constructor(private readonly store: Store) {}

  at(root: string): WatchedCheckout | undefined {
    return this.byRoot.get(root)?.checkout;
  }

  ask(root: string, reply: (answer?: Answer) => void): void {
    const queue = (this.queue ??= this.openQueue(root));
    const entry = queue && (this.byRoot.get(root) ?? this.add(root, queue));
    if (!queue || !entry || entry.checkout.hasObstacle) {
      reply();
      return;
    }
    entry.unused.refresh();
    queue.afterBarrier((isSound) => {
      if (!isSound) entry.checkout.release('the watcher could not tell whether it was up to date');
      reply(isSound ? entry.checkout.answer() : undefined);
    });
  }

  private openQueue(root: string): EventQueue | undefined {
    if (this.obstacle && performance.now() - this.obstacle.at < UNUSED_MS) return undefined;
    this.obstacle = undefined;
    try {
      return new EventQueue(this.store.resident, () => {
        for (const { checkout } of this.byRoot.values())
          if (!checkout.hasObstacle) checkout.release('more changed at once than the watcher could follow');
      });
    } catch (error) {
      const reason = `the system gives the recorder no watches (${codeOf(error) ?? 'its limit is too low'})`;
      this.obstacle = { root, reason, at: performance.now() };
      this.publish(writeWatchedCheckouts);
      return undefined;
    }
  }

  private add(root: string, queue: EventQueue) {
    if (this.byRoot.size >= MOST_CHECKOUTS) return undefined;
    const checkout = new WatchedCheckout(root, queue, () => this.publish());
    const unused = setTimeout(() => {
      this.byRoot.delete(root);
      checkout.release('it is not in use');
      this.publish();
    }, UNUSED_MS);
    this.byRoot.set(root, { checkout, unused });
    this.publish(writeWatchedCheckouts);
    return { checkout, unused };
  }

  private publish(write = updateWatchedCheckouts): void {
    const { obstacle } = this;
    const states: CheckoutWatch[] = obstacle
      ? [{ root: obstacle.root, state: 'scanning', reason: obstacle.reason }]
      : [...this.byRoot].map(([root, { checkout }]) => ({ root, ...checkout.state }));
    try {
      write(this.store, states);
    } catch {
      // The store is full or gone. Only `doctor` reads the file.
    }
  }
}
