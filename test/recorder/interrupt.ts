/** Plays a recorder that is killed in the middle of a request, and the hook that then records that request again. */
import fs from 'node:fs';
import { join } from 'node:path';
import { type Invocation, runHook } from '../../src/hook/run';
import { Request } from '../../src/store/resident/requests';

const WRITES = ['writeFileSync', 'renameSync', 'unlinkSync', 'rmSync', 'truncateSync'];

/** A taken request of the invocation's caller, and the invocation that records it. */
export function requested(invocation: Invocation) {
  const { store, caller } = invocation;
  const name = `1-${caller.pid}`;
  const [file, journal] = ['request', 'taken'].map((kind) => join(store.resident, `${name}.${kind}`));
  fs.mkdirSync(store.resident, { recursive: true });
  for (const path of [file, journal]) fs.writeFileSync(path, '');
  const attempt = { ...invocation, caller: { ...caller, request: { file, journal } } };
  return { attempt, close: () => Request.named(store, name).close() };
}

/**
 * Runs the hook as if it were killed during the first write that `isFatal` picks: half of that write's bytes reach the
 * disk, and nothing later does. Returns whether there was such a write.
 */
export async function runUntil(invocation: Invocation, isFatal: (count: number, args: unknown[]) => boolean) {
  const real = Object.fromEntries([...WRITES, 'appendFileSync'].map((name) => [name, fs[name]]));
  let [count, isKilled] = [0, false];
  for (const name of Object.keys(real)) {
    fs[name] = (...args) => {
      if (!isKilled && !isFatal(++count, args)) return real[name](...args);
      const [file, data, options] = args;
      // A short file is written in one system call, after the one that creates it.
      if (!isKilled && name === 'writeFileSync')
        real[name](file, typeof file === 'number' ? data.slice(0, data.length >> 1) : '', options);
      isKilled = true;
      throw new Error('Killed');
    };
  }
  try {
    await runHook(invocation);
  } finally {
    Object.assign(fs, real);
  }
  return isKilled;
}

/** Kills an attempt at each of these writes in turn, and then lets one finish. Returns whether the first was killed. */
export async function runInterrupted(invocation: Invocation, ...fatalWrites: number[]) {
  const { attempt, close } = requested(invocation);
  let kills = 0;
  for (const fatal of fatalWrites) if (await runUntil(attempt, (count) => count === fatal)) kills++;
  await runHook(attempt);
  close();
  return kills > 0;
}
