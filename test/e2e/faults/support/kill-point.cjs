// Loaded into a child before the product. It lists the child's steps (writes to files, and SQL that is run for its
// effect) from the first that matches `from`, and brings about a SIGKILL at step number `at`.
const fs = process.getBuiltinModule('node:fs');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

const { from, at, how, waitAt, trace } = JSON.parse(process.env.KILL_POINT);
const descriptor = fs.openSync(trace, 'a');
let state = isMainThread ? 'before' : 'over';
let steps = 0;
let isInStep = false;
process.once('exit', () => {
  if (at !== undefined && steps > at) waitForKill();
  state = 'over';
});

/** The parent may be slow with its kill, which must not come after the work has ended. */
function waitForKill() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

function watch(owner, method, describe) {
  const original = owner[method];
  owner[method] = function (...args) {
    const step = describe(this, args).trim();
    if (state === 'before' && new RegExp(from).test(step)) state = 'working';
    if (state !== 'working' || isInStep) return original.apply(this, args);
    if (steps === waitAt) waitForKill();
    if (steps++ === at) {
      if (how === 'between steps') process.kill(process.pid, 'SIGKILL');
      // The parent's kill then lands wherever we have got to, also within SQLite or a system call.
      else fs.writeSync(2, '\0');
    }
    isInStep = true;
    try {
      return original.apply(this, args);
    } finally {
      isInStep = false;
      fs.writeSync(descriptor, `${step.split(/\s/, 1)[0]}\n`);
    }
  };
}

for (const name of ['writeFile', 'rename', 'rm', 'unlink', 'fsync', 'chmod', 'mkdir'])
  watch(fs, `${name}Sync`, (_, [path]) => `${name} ${path}`);

const { dlopen } = process;
process.dlopen = (addon, ...rest) => {
  dlopen(addon, ...rest);
  const { Database, Statement } = addon.exports;
  watch(Database.prototype, 'exec', (_, [sql]) => sql);
  watch(Statement.prototype, 'run', (statement) => statement.source);
};
