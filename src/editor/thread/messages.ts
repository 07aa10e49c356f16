/** The messages between `ServiceThread` in the extension host and `serve` in a worker thread. */

export interface Request {
  id: number;
  /** Set to advance a sequence: the id of the request that opened it. `method` is then `next` or `return`. */
  sequence?: number;
  method: string;
  args: unknown[];
}

export type Reply =
  | { id: number; kind: 'result'; value: unknown }
  /** The method returned an async generator. It stays in the worker, and advances only on further requests. */
  | { id: number; kind: 'sequence' }
  | { id: number; kind: 'refusal'; message: string }
  | { id: number; kind: 'fault'; message: string; stack: string | undefined };
