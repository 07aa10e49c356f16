import { readFileSync } from 'node:fs';
import type { Caller } from '../../model/caller';

/** Codex does not tell its hooks its process id. On Linux it can be read: the parent of the shell that runs us. */
export function codexProcess(caller: Caller): number | undefined {
  const parent = processOf(caller.parent);
  return [parent, parent && processOf(parent.parent)].find((found) => found?.name === 'codex')?.pid;
}

function processOf(pid: number): { pid: number; name?: string; parent: number } | undefined {
  try {
    const [, name, parent] = /\((.*)\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'latin1')) ?? [];
    return { pid, name, parent: Number(parent) };
  } catch {
    return undefined;
  }
}
