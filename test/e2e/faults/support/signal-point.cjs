// Loaded into each thread of the recorder. From the moment that it takes a request, it counts the recorder's steps (reads
// and writes of files, and programs) as the bytes of `trace`, and sends itself `signal` before step number `at`.
const fs = process.getBuiltinModule('node:fs');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');
const { openSync } = fs;

const { trace, at, signal } = JSON.parse(process.env.SIGNAL_POINT);
const descriptor = fs.openSync(trace, 'a');
let isInStep = false;
// An immediate runs once the worker has loaded, and has said that it is ready.
if (!isMainThread) setImmediate(() => fs.closeSync(openSync(`${trace}.started`, 'w')));

function watch(owner, method) {
  const original = owner[method];
  owner[method] = function (...args) {
    const steps = fs.fstatSync(descriptor).size;
    const isWorking = steps > 0 || (method === 'renameSync' && args[0].endsWith('.ready'));
    // The main thread reads these whenever it likes, and a worker loads code.
    if (!isWorking || isInStep || /(address|settings\.json|\.js)$|^\/proc/.test(args[0]))
      return original.apply(this, args);
    fs.writeSync(descriptor, '.');
    if (steps === at) process.kill(process.pid, signal);
    isInStep = true;
    try {
      return original.apply(this, args);
    } finally {
      isInStep = false;
    }
  };
}

for (const name of ['open', 'readFile', 'writeFile', 'rename', 'rm', 'unlink', 'link', 'mkdir'])
  watch(fs, `${name}Sync`);
watch(process.getBuiltinModule('node:child_process'), 'spawnSync');
