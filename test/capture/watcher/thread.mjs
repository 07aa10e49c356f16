// The watcher's thread as the recorder starts it, but from the sources.
import { parentPort, workerData } from 'node:worker_threads';
import { require } from 'tsx/cjs/api';

require('../../../src/capture/watcher/thread.ts', import.meta.url).serveWatcher(workerData.store, parentPort);
// Stands in for a thread that gets no processor, so that its queue fills.
workerData.pauses.on('message', (gate) => {
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  Atomics.wait(gate, 0, 1);
});
