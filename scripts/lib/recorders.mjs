// Ends the resident recorders of temporary stores. It is synchronous, because it also runs while the process exits.

import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';

const PATIENCE_MS = 30_000;
const POLL_MS = 5;

/**
 * Ends the recorders of all stores in the folders, and waits for them. One that outlasts the patience is killed, and
 * is an error.
 */
export function endRecorders(folders, patienceMs = PATIENCE_MS) {
  if (folders.length === 0) return;
  if (process.platform !== 'linux') return folders.forEach(removeAddresses);
  const giveUpAt = Date.now() + patienceMs;
  // A hook that is still running may start another recorder, so the search is repeated.
  for (let left = storeProcesses(folders); left.length > 0; left = storeProcesses(folders)) {
    if (Date.now() > giveUpAt) {
      for (const { pid } of left) signal(pid, 'SIGKILL');
      const list = left.map(({ pid, cwd }) => `${pid} in ${cwd}`).join(', ');
      throw new Error(`A store's process did not end when asked, and was killed: ${list}`);
    }
    // A test may have frozen it.
    for (const { pid } of left) for (const name of ['SIGTERM', 'SIGCONT']) signal(pid, name);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}

/**
 * On Linux, the recorders of the stores in the folders, and the hooks and helpers that run from those stores. A store's
 * address would not do: it lacks a recorder that is starting, was replaced, or has lost its store.
 */
function storeProcesses(folders) {
  const isInside = (path) => folders.some((folder) => path.startsWith(`${folder}/`));
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => describe(Number(pid)) ?? [])
    .filter(
      ({ cwd, script }) =>
        (isInside(cwd) && /\/resident( \(deleted\))?$/.test(cwd)) ||
        (isInside(script) && /\/bin\/(hook|(hook|resident|upkeep)\.js)$/.test(script)),
    );
}

/** Undefined for a process that has ended, or is another user's. */
function describe(pid) {
  try {
    const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    const script = words.slice(1).find((word) => !word.startsWith('-')) ?? '';
    return { pid, script, cwd: readlinkSync(`/proc/${pid}/cwd`) };
  } catch {
    return undefined;
  }
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** Without /proc, an id cannot be trusted to be a recorder's still. A recorder ends when its address is gone. */
function removeAddresses(folder) {
  // Not `globSync`: `npm install` loads this file, also on Node 20.
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const address = `${folder}/${name}/.agent-lineage/resident/address`;
    if (existsSync(address)) rmSync(address, { force: true });
  }
}
