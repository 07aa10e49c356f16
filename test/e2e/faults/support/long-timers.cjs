// Loaded into the recorder. Its timers of a minute or more run on a clock that only the test moves: each line of input
// is a number of minutes, and is answered with an empty line.
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

const [setReal, clearReal] = [setTimeout, clearTimeout];
const timers = new Set();
let now = 0;

if (isMainThread) {
  globalThis.setTimeout = (run, delayMs) => {
    if (!(delayMs >= 60_000)) return setReal(run, delayMs);
    const timer = {
      run,
      unref: () => timer,
      refresh() {
        timer.due = now + delayMs;
        timers.add(timer);
        return timer;
      },
    };
    return timer.refresh();
  };
  globalThis.clearTimeout = (timer) => timers.delete(timer) || clearReal(timer);
  process.stdin.on('data', (minutes) => {
    now += Number(minutes) * 60_000;
    for (const timer of timers) if (timer.due <= now && timers.delete(timer)) timer.run();
    process.stdout.write('\n');
  });
}
