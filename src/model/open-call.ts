/**
 * A tool call that has begun and not ended. `store/open-calls.ts` keeps these on disk, where released versions have
 * left them too: a field may be added, but not renamed or given another meaning.
 */
import type { Watch } from './watch';

/** The agent, session and turn that a call or an event comes from. */
export interface Reporter {
  source: string;
  session: { id: string; agent?: { id: string; type?: string }; cwd?: string; workspaceRoots?: string[] };
  turn?: string;
}

export interface OpenCall {
  reporter: Reporter;
  id: string;
  tool: string;
  kind: 'edit' | 'shell' | 'other' | 'spawn';
  input: Record<string, unknown>;
  /** Where a command runs, if its agent names that for each one. A real path. */
  folder?: string;
  /** When the hook began to read the watched files, as RFC 3339. */
  since: string;
  agentProcess?: ProcessMark;
  watch?: Watch;
  /** Its folders are still being read. A hook that dies meanwhile leaves an unknown change, not silence. */
  beginning?: boolean;
  /** The call has closed, and its command goes on. It may write in these folders. */
  background?: string[];
  /** The edit has succeeded in the editor, which has until this time, in milliseconds, to save it. */
  saveDue?: number;
  /** A save that went to an earlier edit may have held this one too. */
  mayBeSaved?: boolean;
}

/** The first three are the agent's own report of a call that ran. */
export type Ending = 'ok' | 'error' | 'cancelled' | 'denied' | 'unclosed' | 'expired';

export function isReported(ending: Ending | undefined): boolean {
  return ending === 'ok' || ending === 'error' || ending === 'cancelled';
}

/** A process that was seen alive. Its id means something only on the same host. */
export interface ProcessMark {
  pid: number;
  host: string;
}
