import type { MessagePort } from 'node:worker_threads';
import { messageOf, Refusal } from '../../refusal';
import type { Reply, Request } from './messages';

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

/** Answers each request with the service's method of that name. A failed `open` is tried again next time. */
export function serve(port: MessagePort, open: () => object): void {
  let service: Methods | undefined;

  async function answer({ id, method, args }: Request): Promise<void> {
    try {
      service ??= open() as Methods;
      if (!service[method]) throw new Error(`The service has no method "${method}".`);
      port.postMessage({ id, kind: 'result', value: await service[method](...args) } satisfies Reply);
    } catch (error) {
      port.postMessage(failure(id, error));
    }
  }

  port.on('message', (request: Request) => void answer(request));
}

// Cloning an error between threads would lose its class.
function failure(id: number, error: unknown): Reply {
  if (error instanceof Refusal) return { id, kind: 'refusal', message: error.message };
  return {
    id,
    kind: 'fault',
    message: messageOf(error),
    stack: error instanceof Error ? error.stack : undefined,
  };
}
