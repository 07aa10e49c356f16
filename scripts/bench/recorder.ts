// What the benchmarks of the hook share: a connected store, its hook, and its resident recorder.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { findRecorder } from '../../src/store/resident/address';
import { updateSettings } from '../../src/store/settings';
import { built } from '../../test/support/repository';
import { run, timed } from './timing';

/** The hook runs on the Node that connected it. */
export function connectWith(node: string, box, { residentRecorder = true } = {}) {
  run(node, [built('cli.js'), 'connect', 'claude-code'], { cwd: box.project, env: box.env });
  updateSettings(box.store, { residentRecorder });
  return box;
}

export function hookOf({ store, project, env }) {
  const options = { cwd: project, env: { ...env, CLAUDE_PROJECT_DIR: project } };
  return (name, fields) => {
    const input = JSON.stringify({ session_id: 'bench', cwd: project, hook_event_name: name, ...fields });
    return timed(() => run('/bin/sh', [join(store.bin, 'hook'), 'claude-code'], { ...options, input }));
  };
}

export async function recorderOf({ store }) {
  for (let tries = 0; tries < 500; tries++) {
    const found = findRecorder(store);
    if (found.state === 'running') return found.address.pid;
    await setTimeout(20);
  }
  assert.fail('No recorder has started.');
}

const statusField = (folder: string, name: string) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(readFileSync(join(folder, 'status'), 'utf8'))[1]);

/** Linux only, as is the next. */
export const residentBytes = (pid: number) => statusField(`/proc/${pid}`, 'VmRSS') * 1024;

/** How often any of the process's threads has gone to sleep. */
export const wakeUps = (pid: number) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => statusField(`/proc/${pid}/task/${thread}`, 'voluntary_ctxt_switches'))
    .reduce((sum, count) => sum + count);
