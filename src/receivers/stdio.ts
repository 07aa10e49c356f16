import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { type Chunks, readMessages } from '../protocol/read-stream';
import type { Store } from '../store/paths';
import { answerTo } from './answers';
import { Receiver, type ReceiverOptions } from './receiver';

/** Serves until the input ends, so it suits both lifecycles: one process for all events, or one for each. */
export async function serveStdio(
  store: Store,
  input: Chunks,
  output: Writable,
  options?: ReceiverOptions,
): Promise<void> {
  const receiver = new Receiver(store, options);
  for await (const messages of readMessages(input, { linesOnly: true })) {
    const delivery = receiver.take(messages);
    const answers = messages.flatMap((message) => answerTo(receiver.judge(message), delivery) ?? []);
    const text = answers.map((answer) => `${JSON.stringify(answer)}\n`).join('');
    if (text && !output.write(text)) await once(output, 'drain');
  }
}
