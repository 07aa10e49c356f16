import type { EditAccount } from '../../capture/edit-account';
import type { Task } from '../../protocol/events';
import type { CaptureExtension, SessionExtension } from '../../protocol/extensions';
import type { Store } from '../../store/paths';

/** An adapter translates one hook payload: into nothing if that is not its concern, or into a report for each session. */
export type Adapter = (payload: unknown, context: AdapterContext) => Report | Report[] | undefined;

export interface AdapterContext {
  env: NodeJS.ProcessEnv;
  /** The hook's arguments after the agent's name. */
  args: string[];
  /** For notes between hook runs, and for pairing calls. */
  store: Store;
}

/** What one hook run says, in words that are the same for every agent. */
export interface Report {
  source: string;
  harness: { name: string; version: string };
  session: ReportedSession;
  turn?: string;
  /** The agent's process, whose end expires its open calls. */
  pid?: number;
  /** A person opens it in an editor. That may have inherited a shell's variables long ago, so they prove nothing. */
  isEditorChat?: boolean;
  /** Sent with the report's session and turn events. */
  facts?: SessionExtension;
  signals: Signal[];
}

export interface ReportedSession {
  id: string;
  agent?: Subagent;
  cwd?: string;
  project?: string;
  /** The other folders of a workspace that has several. */
  otherProjects?: string[];
}

export interface Subagent {
  id: string;
  type?: string;
}

export type Call = { id: string; tool: string } &
  /** `moves` gives the earlier path of each file that the call moves, by its new one. */
  (
    | { kind: 'edit'; paths: string[]; moves?: Record<string, string>; account?: EditAccount }
    /** `folder` is where it runs, if not in the session's own. */
    | { kind: 'shell'; command?: string; folder?: string }
    /** A tool that we do not know, and that may therefore write. */
    | { kind: 'other' }
    | { kind: 'spawn'; description?: string; prompt?: string }
  );

export type CallOutcome = 'ok' | 'error' | 'cancelled';

export type Signal =
  | { type: 'session-start'; trigger: 'startup' | 'resume' | 'compact'; permissionMode?: string }
  | { type: 'session-end'; reason: string }
  /** `prompt` is the person's own words. A turn without one was started by something else. */
  | { type: 'turn-start'; prompt?: string }
  | { type: 'turn-end'; outcome: 'completed' | 'failed' | 'cancelled' }
  | SubagentLink
  | { type: 'call-start'; call: Call }
  /**
   * With `background`, its command goes on until a `background-end` or the session's end. With `throughEditor`, it
   * writes by saving in the editor, and an edit that is not on the disk yet stays open until a `check-saves` finds it.
   */
  | { type: 'call-end'; call: Call; outcome: CallOutcome; background?: boolean; throughEditor?: boolean }
  | { type: 'check-saves' }
  | { type: 'background-end'; call: string }
  /** An applied change. `key` is the same whenever that change is reported again. */
  | { type: 'task'; key: string; task: Task }
  /** The whole list, from an agent whose items have no ids. */
  | { type: 'todos'; todos: Todo[] }
  /** What the agent says of the session between turns: the report's `facts`, or its own archiving or deleting. */
  | { type: 'label'; lifecycle?: CaptureExtension['lifecycle']; spawnCall?: string }
  | { type: 'folder'; from?: string; to: string }
  | Settlement;

export interface Todo {
  title: string;
  status: string;
}

/** `child` was started by the call `call` of `parentAgent`, or of the root if there is none. */
export interface SubagentLink {
  type: 'subagent-link';
  child: Subagent;
  /** A later link may add it. */
  call?: string;
  parentAgent?: string;
  title?: string;
}

/** Ends calls that are still open although no `call-end` will come for them. */
export interface Settlement {
  type: 'settle';
  /** `agent`: the calls of the reporting root or subagent alone. `session`: those of all of them. */
  which: 'agent' | 'session' | { calls: string[] };
  /**
   * `maybe-denied` leaves a call open, but it then owns nothing unless its `call-end` does come.
   * `abandoned` is for what an earlier run left open: anyone may have changed the files since.
   */
  as: 'denied' | 'unclosed' | 'maybe-denied' | 'abandoned';
}
