import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { installHook } from '../../src/agents/setup/installed-hook';
import { deliver } from '../../src/store/inbox';
import type { Store } from '../../src/store/paths';
import { built } from '../support/repository';

export function install(store: Store, home: string) {
  const { platform, execPath: runtime } = process;
  installHook({ home, env: {}, platform, runtime, store, bundles: built('') });
}

export const send = (store: Store, ...events) =>
  deliver(
    store,
    'hook',
    events.map((event) => JSON.stringify(event)),
  );

/** Runs the installed program once, with this process in the recorder's place, and returns its outcome. */
export async function upkeep({ store, env }, recorder = process.pid) {
  const args = [join(store.bin, 'upkeep.js'), String(recorder)];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

export async function until<Found>(find: () => Found, patienceMs = 40_000) {
  const giveUpAt = performance.now() + patienceMs;
  for (;;) {
    const found = find();
    if (found) return found;
    assert.ok(performance.now() < giveUpAt, `Never true: ${String(find)}`);
    await pause(20);
  }
}
