/** Continuing a session in its agent, as plain data that can cross to another thread. */

/** A session that has an agent and a folder to be resumed in. */
export interface ResumeTarget {
  /** The agent's name in the registry. */
  agent: string;
  /** The agent's own id of the session. */
  nativeId: string;
  folder: string;
  project: string;
}

export type Resumption = {
  /** Our id of the session that would go on. For a subagent, that is the session which it belongs to. */
  session: string;
  title: string;
  agentTitle: string;
} & (
  | { kind: 'ready'; target: ResumeTarget }
  /** Resuming would put a second agent on the same conversation. */
  | { kind: 'open'; target: ResumeTarget; why: string }
  | { kind: 'impossible'; why: string }
);

/** A program with its arguments, to be started without a shell. */
export interface Launch {
  program: string;
  args: string[];
  folder: string;
}
