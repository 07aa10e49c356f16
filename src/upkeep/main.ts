/**
 * The entry point of `<store>/bin/upkeep.js`, which the resident recorder starts with its own process id. It brings the
 * ledger up to date once, prints the outcome as JSON, and exits.
 */
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { neverMakeAgain, storeAt } from '../store/paths';
import { watchForRemoval } from './removal';
import { runUpkeep } from './run';

/** Time to stop in good order after the recorder has ended. Being killed costs the ledger nothing either. */
const GRACE_MS = 2000;

const store = storeAt(dirname(__dirname));
const recorder = Number(process.argv[2]);

neverMakeAgain(store);

// In a thread of its own, because this one may be waiting for a lock or for git.
new Worker(
  `setInterval(() => {
    if (process.ppid !== ${recorder}) setTimeout(() => process.kill(process.pid, 'SIGKILL'), ${GRACE_MS});
  }, 500);`,
  { eval: true },
).unref();

const finishRemoval = watchForRemoval(store);
void runUpkeep(store, () => process.ppid !== recorder).then(async (outcome) => {
  await finishRemoval();
  // An ordinary end would close the connection to a damaged ledger, and so write its WAL into it.
  process.stdout.write(JSON.stringify(outcome), () => process.exit(0));
});
