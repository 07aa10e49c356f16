import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

const running = new Set();

// A group of its own does not get the terminal's Ctrl-C, so its end is tied to ours.
// This runs ahead of other exit handlers, which may remove the folders that the children use.
process.prependOnceListener('exit', () => running.forEach(kill));
const exitOnSignal = (signal) => process.exit(128 + constants.signals[signal]);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, exitOnSignal);

/** Starts a program so that it can be stopped with all it starts. It is stopped when this process ends. */
export function spawnTree(program, args, options) {
  const detached = process.platform !== 'win32';
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], detached, ...options });
  if (child.pid !== undefined) running.add(child);
  child.once('close', () => running.delete(child));
  return child;
}

export async function stopTree(child) {
  if (!running.has(child)) return;
  const ended = child.exitCode === null && child.signalCode === null ? once(child, 'exit') : undefined;
  kill(child);
  running.delete(child);
  await ended;
}

function kill({ pid }) {
  if (process.platform === 'win32') return void spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
