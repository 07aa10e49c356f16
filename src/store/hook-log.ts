/** The log of the hook's faults. The hook prints nothing, so this is where they can be read. */
import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { codeOf, Refusal } from '../model/refusal';
import { writeAtomically } from './atomic-file';
import type { Store } from './paths';
import { storeTroubleOf } from './trouble';

export const MAX_LOG_BYTES = 128 * 1024;
const MAX_MESSAGE_LENGTH = 500;

export interface HookFault {
  /** RFC 3339. */
  time: string;
  /** The name the hook was called with. Missing for a fault that belongs to no agent. */
  agent?: string;
  message: string;
}

/** Never throws, and never creates the store: a fault that cannot be logged is dropped. */
export function logHookFault(store: Store, now: Date, agent: string | undefined, error: unknown): void {
  const fault: HookFault = {
    time: now.toISOString(),
    agent: agent?.slice(0, 40),
    message: describeWithoutPayload(error).slice(0, MAX_MESSAGE_LENGTH),
  };
  try {
    // The line break comes first, so that a line cut short by a full disk spoils no other.
    appendFileSync(store.hookLog, `\n${JSON.stringify(fault)}`, { mode: 0o600 });
    if (statSync(store.hookLog).size <= MAX_LOG_BYTES) return;
    const newerHalf = readFileSync(store.hookLog).subarray(-MAX_LOG_BYTES / 2);
    writeAtomically(store.hookLog, newerHalf.subarray(newerHalf.indexOf('\n')));
  } catch {
    // There is nowhere left to report this.
  }
}

/** The most recent faults, oldest first. */
export function readHookFaults(store: Store): HookFault[] {
  if (!existsSync(store.hookLog)) return [];
  return readFileSync(store.hookLog, 'utf8')
    .split('\n')
    .flatMap((line) => {
      try {
        const fault = JSON.parse(line) as HookFault;
        return typeof fault.time === 'string' && typeof fault.message === 'string' ? [fault] : [];
      } catch {
        return [];
      }
    });
}

/** Only a `Refusal`'s message is logged, because the message of any other error may quote the agent's payload. */
function describeWithoutPayload(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof Error)) return 'Recording failed.';
  const during = 'syscall' in error && typeof error.syscall === 'string' ? ` in ${error.syscall}` : '';
  const failure = `Recording failed with ${codeOf(error) ?? error.name}${during}.`;
  // EACCES may come from a project's file, so the advice about the store would mislead.
  const trouble = codeOf(error) === 'EACCES' ? undefined : storeTroubleOf(error);
  return trouble ? `${failure} ${trouble}` : failure;
}
