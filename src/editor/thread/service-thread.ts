import type { Worker } from 'node:worker_threads';
import { messageOf, Refusal } from '../../model/refusal';
import type { Reply, Request } from './messages';

/** A service as seen from another thread: the same methods, each answering with a promise. */
export type Remote<Service> = {
  readonly [Name in keyof Service]: Service[Name] extends (...args: infer Args) => infer Result
    ? (
        ...args: Args
      ) => Promise<Result extends AsyncGenerator<infer Item> ? AsyncIterable<Item> : Awaited<Result>>
    : never;
};

interface RunningWorker {
  worker: Worker;
  /** Why the worker stopped, once it has. */
  failure?: Error;
  /** Settles once every call so far has its answer. */
  answered?: Promise<void>;
  waiting: Map<number, { resolve(value: unknown): void; reject(error: Error): void }>;
}

/** Runs a service in a worker, which starts on first use and again on the first use after it died. */
export class ServiceThread<Service> {
  readonly remote = new Proxy({} as Remote<Service>, {
    // Without the exception for `then`, awaiting the proxy itself would never end.
    get: (_, method) =>
      typeof method === 'string' && method !== 'then'
        ? (...args: unknown[]) => this.call(method, args)
        : undefined,
  });

  /** Each new worker gets this call before any other. If it fails, the next call will report the same. */
  firstCall: ((service: Remote<Service>) => Promise<unknown>) | undefined;

  private running: RunningWorker | undefined;
  private lastId = 0;
  private stopped = false;

  constructor(private readonly startWorker: () => Worker) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** The next call starts another worker. This one answers its calls first: one may be rebuilding the ledger. */
  async restart(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.answered;
    await running?.worker.terminate();
  }

  /** Ends the worker for good. */
  async stop(): Promise<void> {
    this.stopped = true;
    const worker = this.running?.worker;
    this.running = undefined;
    await worker?.terminate();
  }

  private async call(method: string, args: unknown[]): Promise<unknown> {
    if (this.stopped) throw new Refusal('Agent Lineage is shutting down.');
    const isNew = this.running === undefined;
    const running = (this.running ??= this.start());
    if (isNew) this.firstCall?.(this.remote).catch(() => undefined);
    const answer = this.send(running, { method, args });
    running.answered = Promise.allSettled([running.answered, answer]).then(() => undefined);
    return answer;
  }

  private send(running: RunningWorker, request: Omit<Request, 'id'>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (running.failure) throw running.failure;
      const id = ++this.lastId;
      running.worker.postMessage({ id, ...request } satisfies Request);
      running.waiting.set(id, { resolve, reject });
    });
  }

  /** Iterates over a generator in the worker. Leaving the loop early ends that generator too. */
  private sequenceOf(running: RunningWorker, sequence: number): AsyncIterable<unknown> {
    const ask = (method: string) => () =>
      this.send(running, { sequence, method, args: [] }) as Promise<IteratorResult<unknown>>;
    return { [Symbol.asyncIterator]: () => ({ next: ask('next'), return: ask('return') }) };
  }

  private settle(running: RunningWorker, reply: Reply): void {
    const call = running.waiting.get(reply.id);
    running.waiting.delete(reply.id);
    if (reply.kind === 'result') call?.resolve(reply.value);
    else if (reply.kind === 'sequence') call?.resolve(this.sequenceOf(running, reply.id));
    else if (reply.kind === 'refusal') call?.reject(new Refusal(reply.message));
    else call?.reject(Object.assign(new Error(reply.message), { stack: reply.stack }));
  }

  private start(): RunningWorker {
    const running: RunningWorker = { worker: this.startWorker(), waiting: new Map() };
    running.worker
      .on('message', (reply: Reply) => this.settle(running, reply))
      .on('error', (error) => this.failWaitingCalls(running, messageOf(error)))
      .on('exit', (code) => this.failWaitingCalls(running, `it exited with code ${code}`));
    return running;
  }

  /** Calls in flight fail and are not repeated: one of them may be what killed the worker. */
  private failWaitingCalls(dead: RunningWorker, cause: string): void {
    if (this.running === dead) this.running = undefined;
    dead.failure ??= new Error(`The worker thread stopped: ${cause}`);
    for (const call of dead.waiting.values()) call.reject(dead.failure);
    dead.waiting.clear();
  }
}
