import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { ProcessMark } from '../model/open-call';
import { codeOf } from '../model/refusal';

/** Nothing for an id that we cannot see, as in a sandbox: its absence later would prove nothing. */
export function markProcess(pid: number | undefined): ProcessMark | undefined {
  const isVisible = pid !== undefined && Number.isInteger(pid) && pid > 0 && isAlive(pid);
  return isVisible ? { pid, host: thisHost() } : undefined;
}

export function isGone(mark: ProcessMark | undefined): boolean {
  return mark !== undefined && mark.host === thisHost() && !isAlive(mark.pid);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

let host: string | undefined;

/** A container can share the host's name and home folder, and still number its processes apart. */
function thisHost(): string {
  try {
    return (host ??= `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`);
  } catch {
    return (host = hostname());
  }
}
