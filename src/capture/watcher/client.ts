/** How a thread that records, and so never returns to its event loop in mid-call, reaches the thread that watches. */
import { MessageChannel, type MessagePort, receiveMessageOnPort, type Worker } from 'node:worker_threads';
import type { FromWatcher, ToWatcher, Watcher } from './messages';

/** An answer takes well under a millisecond, unless the watcher is starting or flooded with events. */
const LONGEST_WAIT_MS = 100;
const SHARE_OF_TIME_LEFT = 0.1;

/** One end of the connection between the two threads. */
export interface WatcherLine {
  port: MessagePort;
  /** Shared memory that counts the answers, so that a thread can sleep until the next. */
  answered: Int32Array;
}

/** `thread` runs `serveWatcher`. */
export function openLine(thread: Worker): WatcherLine {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  thread.postMessage({ port: port1, answered } satisfies WatcherLine, [port1]);
  return { port: port2, answered };
}

export function watcherOn({ port, answered }: WatcherLine, longestWaitMs = LONGEST_WAIT_MS): Watcher {
  const send = (message: ToWatcher): void => port.postMessage(message);
  let question = 0;
  return {
    tell: (root, finding) => send({ root, finding }),
    ask(root, timeLeftMs) {
      const until = performance.now() + Math.min(longestWaitMs, timeLeftMs * SHARE_OF_TIME_LEFT);
      send({ root, question: ++question });
      for (;;) {
        const count = Atomics.load(answered, 0);
        const reply = receiveMessageOnPort(port)?.message as FromWatcher | undefined;
        // Any other reply is to a question that we gave up on.
        if (reply?.question === question) return reply.answer;
        if (!reply && Atomics.wait(answered, 0, count, until - performance.now()) === 'timed-out')
          return undefined;
      }
    },
  };
}
