// Drives the built worker as a window does, until its input ends. It prints a blank line once the ledger is open,
// and at the end every warning and failure as JSON.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';

const worker = new Worker(process.argv[2], {
  workerData: { role: 'ledger', store: JSON.parse(process.argv[3]) },
});
const told = [];

async function ask(method) {
  worker.postMessage({ id: 1, method, args: [] });
  const [reply] = await once(worker, 'message');
  told.push(...(reply.kind === 'result' ? (reply.value?.warnings ?? []) : [reply.message]));
}

process.stdin.resume();
await ask('sync');
console.log();
while (!process.stdin.readableEnded) {
  await sleep(20);
  await ask('sessions');
  await ask('sync');
}
await worker.terminate();
console.log(JSON.stringify(told));
