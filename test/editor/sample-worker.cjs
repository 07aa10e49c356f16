/* eslint-disable @typescript-eslint/no-require-imports -- A worker cannot start from a TypeScript file. */
require('tsx/cjs');
const { parentPort, threadId, workerData } = require('node:worker_threads');
const { serve } = require('../../src/editor/thread/serve');
const { Refusal } = require('../../src/model/refusal');

let failuresLeft = workerData.failedOpenings;
let counted = 0;
let isClosed = false;

serve(parentPort, () => {
  if (failuresLeft-- > 0) throw new Refusal('Not yet.');
  return {
    echo: async (...args) => args,
    thread: () => threadId,
    refuse() {
      throw new Refusal('No.');
    },
    fail() {
      throw new TypeError('A bug.');
    },
    async *count(last) {
      try {
        for (counted = 1; counted <= last; counted++) yield counted;
        throw new Refusal('Too far.');
      } finally {
        isClosed = true;
      }
    },
    counting: () => ({ counted, isClosed }),
    die: () => process.exit(3),
  };
});
