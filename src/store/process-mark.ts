/** Remembers a process, so that another process can later tell whether it has ended. */
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { ProcessMark } from '../model/open-call';
import { codeOf } from '../model/refusal';

/** Undefined for a process that we cannot see, as from a sandbox: not finding it later would prove nothing. */
export function markProcess(pid: number | undefined): ProcessMark | undefined {
  const isVisible = pid !== undefined && Number.isInteger(pid) && pid > 0 && isAlive(pid);
  return isVisible ? { pid, host: thisHost() } : undefined;
}

export function isGone(mark: ProcessMark | undefined): boolean {
  return mark !== undefined && isOnThisHost(mark) && !isAlive(mark.pid);
}

export const isOnThisHost = (mark: ProcessMark): boolean => mark.host === thisHost();

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Unlike the host's name, it cannot change while we run. */
let namespace: string | undefined;

/** Includes the pid namespace, because a container can share the host's name and home but have its own process ids. */
function thisHost(): string {
  try {
    namespace ??= ` ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    namespace = '';
  }
  return hostname() + namespace;
}
