/** Takes the hooks' requests in turn, hands each to a worker, and answers it. */
import type { Store } from '../../store/paths';
import { removeAbandonedRequests, Request, WAKE_SIGNAL } from '../../store/resident/requests';
import { PULSE_MS } from '../patience';
import { Pool } from './pool';

/** An agent may exit right after its last request, so a request outlives its caller by this long. */
const ORPHAN_MS = 1000;

type RequestState = 'waiting' | 'running' | 'declined';

export interface DeskEvents {
  onAnswer(): void;
  onFault(error: unknown): void;
}

export class Desk {
  private readonly pool: Pool;
  /** Requests by name. A `declined` one is left for its hook to record. */
  private readonly known = new Map<string, { request: Request; seenAt: number; state: RequestState }>();
  private pulse: NodeJS.Timeout | undefined;
  /** A hook that is killed sends no signal, so the desk looks again for as long as there are requests. */
  private readonly nextLook = setTimeout(() => this.look(), ORPHAN_MS);
  private isClosed = false;

  constructor(
    private readonly store: Store,
    bundle: string,
    private readonly events: DeskEvents,
  ) {
    this.pool = new Pool(bundle, {
      onFree: () => this.dispatch(),
      onFault: (error) => events.onFault(error),
    });
    this.pool.grow();
  }

  get isBusy(): boolean {
    return this.inState('running').length > 0;
  }

  /** Looks for new requests. Signals that come together arrive as one, so there may be several. */
  look(): void {
    const requests = Request.all(this.store);
    for (const { request } of this.inState('declined')) if (!request.isOpen) this.known.delete(request.name);
    for (const request of requests) {
      const state = this.known.get(request.name)?.state;
      if (request.recorder !== process.pid || state === 'running' || state === 'waiting') continue;
      if (Date.now() - request.writtenAt > ORPHAN_MS && !request.hasCaller) request.close();
      else if (state === undefined && request.isReady)
        this.known.set(request.name, { request, seenAt: performance.now(), state: 'waiting' });
    }
    this.dispatch();
    if (requests.length > this.known.size) removeAbandonedRequests(this.store, Date.now());
    if (requests.length > 0) this.nextLook.refresh();
  }

  /** Begins no further request. */
  close(): void {
    this.isClosed = true;
    this.look();
  }

  private inState(wanted: RequestState) {
    return [...this.known.values()].filter(({ state }) => state === wanted);
  }

  private beat(): void {
    for (const { request } of this.inState('running')) request.beat();
  }

  private dispatch(): void {
    for (const entry of this.inState('waiting')) {
      const { request, seenAt } = entry;
      if (this.isClosed) {
        entry.state = 'declined';
        wake(request);
      } else if (!this.pool.hasIdleWorker) {
        this.pool.grow();
        return;
      } else if (request.take()) {
        entry.state = 'running';
        this.pulse ??= setInterval(() => this.beat(), PULSE_MS);
        this.pool.run({ name: request.name, queuedMs: performance.now() - seenAt }, (isRecorded) => {
          if (isRecorded) this.known.delete(request.name);
          else entry.state = 'declined';
          this.answer(request, isRecorded);
        });
      } else this.known.delete(request.name);
    }
  }

  private answer(request: Request, isRecorded: boolean): void {
    if (isRecorded) request.close();
    else request.giveBack();
    wake(request);
    if (!this.isBusy) {
      clearInterval(this.pulse);
      this.pulse = undefined;
    }
    this.events.onAnswer();
  }
}

function wake({ wantsSignal, caller }: Request): void {
  try {
    if (wantsSignal) process.kill(caller, WAKE_SIGNAL);
  } catch {
    // The launcher has seen the answer by itself, or was killed.
  }
}
