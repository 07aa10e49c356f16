import { types } from 'node:util';
import type { MessagePort } from 'node:worker_threads';
import { messageOf, Refusal } from '../../model/refusal';
import type { Reply, Request } from './messages';

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

/** Answers each request with the service's method of that name. A failed `open` is tried again next time. */
export function serve(port: MessagePort, open: () => object): void {
  let service: Methods | undefined;
  const sequences = new Map<number, AsyncGenerator>();

  async function call({ id, method, args }: Request): Promise<Reply> {
    service ??= open() as Methods;
    if (!service[method]) throw new Error(`The service has no method "${method}".`);
    const value = await service[method](...args);
    if (!types.isGeneratorObject(value)) return { id, kind: 'result', value };
    sequences.set(id, value as unknown as AsyncGenerator);
    return { id, kind: 'sequence' };
  }

  async function advance({ id, method }: Request, key: number): Promise<Reply> {
    const sequence = sequences.get(key);
    // The sequence is put back below, unless it ends or throws.
    sequences.delete(key);
    const result = await (method === 'next' ? sequence?.next() : sequence?.return(undefined));
    if (sequence && !result?.done) sequences.set(key, sequence);
    return { id, kind: 'result', value: result ?? { done: true } };
  }

  async function answer(request: Request): Promise<void> {
    try {
      port.postMessage(
        await (request.sequence === undefined ? call(request) : advance(request, request.sequence)),
      );
    } catch (error) {
      port.postMessage(failureReply(request.id, error));
    }
  }

  port.on('message', (request: Request) => void answer(request));
}

// An error is sent as plain fields, because cloning it between threads would lose its class.
function failureReply(id: number, error: unknown): Reply {
  if (error instanceof Refusal) return { id, kind: 'refusal', message: error.message };
  return {
    id,
    kind: 'fault',
    message: messageOf(error),
    stack: error instanceof Error ? error.stack : undefined,
  };
}
