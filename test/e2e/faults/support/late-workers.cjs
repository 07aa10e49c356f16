// Loaded into the recorder. No worker is ready until a second after the main thread has seen a request.
const { existsSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

// An immediate runs after the recorder's own listener.
if (isMainThread) process.once('SIGURG', () => setImmediate(() => writeFileSync('seen', '')));
else {
  while (!existsSync('seen')) pause(10);
  pause(1000);
}
