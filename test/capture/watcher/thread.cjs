// The watcher's thread as the recorder starts it, but from the sources.
require('tsx/cjs');
const { parentPort, workerData } = require('node:worker_threads');
const { serveWatcher } = require('../../../src/capture/watcher/thread');

serveWatcher(workerData.store, parentPort);
// Stands in for a thread that gets no processor, so that its queue fills.
workerData.pauses.on('message', (gate) => {
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  Atomics.wait(gate, 0, 1);
});
