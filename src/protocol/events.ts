/** AHP events as they are once validated. Types only, so the hook may import this module. */

export type JsonObject = Record<string, unknown>;

export interface Ref {
  id: string;
  /** The producer invented the id and keeps it stable. */
  synthesized?: boolean;
}

export interface Session extends Ref {
  cwd?: string;
  workspaceRoots?: string[];
  model?: string;
  agent?: { id: string; type?: string };
}

/** What a part says of content that it does not carry. */
interface Withheld {
  size?: number;
  sha256?: string;
  text?: never;
  body?: never;
}

type PartContent<Body> =
  | ({ selection: 'body'; gap?: never; size?: never; sha256?: never } & Body)
  | ({ selection: 'body'; gap: { reason: string; path?: string } } & Withheld)
  | ({ selection: 'metadata' | 'omit'; gap?: never } & Withheld);

export type TextPart = Ref & {
  kind: 'text';
  mediaType: 'text/plain';
  category?: string;
} & PartContent<{ text: string; body?: never }>;

export type AttachmentPart = Ref & {
  kind: 'attachment';
  mediaType: string;
  category?: string;
} & PartContent<{ body: { ref: string }; text?: never }>;

/** A part without `text` or `body` has unknown content, never empty content. */
export type Part = TextPart | AttachmentPart;

export interface Message extends Ref {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  parts: Part[];
}

export interface Tool {
  name: string;
  input: JsonObject;
  origin: 'native' | 'mcp';
  kind?: string;
  mcp?: {
    server: { id: string; name?: string };
    toolName: string;
    provenance: 'runtime' | 'inferred';
    connection: { transport: string } & JsonObject;
  };
}

export type Execution =
  | { status: 'executed' }
  | { status: 'skipped'; reason: 'supplied_result' }
  | { status: 'skipped'; reason: 'policy' | 'cancelled' | 'timeout' | 'other'; detail?: string };

export interface ReportedError {
  class: string;
  message: string;
  code?: string;
  status?: string | number;
  native?: unknown;
}

/** An entry of `tool.after.fileChanges`. */
export interface FileChange {
  path: string;
  change: 'created' | 'modified' | 'deleted' | 'moved';
  previousPath?: string;
  before?: Part;
  after?: Part;
}

export type Operation = 'create' | 'update' | 'remove';

/** An entry of `file.changed.changes`. */
export interface ChangedFile {
  path: string;
  operation: Operation;
  agentCaused: boolean;
  before?: Part;
  after?: Part;
}

export interface Task extends Ref {
  operation: Operation;
  change: JsonObject;
  prior?: JsonObject;
  description?: string;
}

export type WorkspaceState = { cwd?: string; workspaceRoots?: string[] };

export interface Workspace {
  kind: 'cwd' | 'roots' | 'switch';
  change: WorkspaceState;
  prior?: WorkspaceState;
  reason?: string;
}

export interface Envelope {
  id: string;
  source: string;
  time: string;
  session?: Session;
  parentEventId?: string;
  turn?: Ref;
  gaps?: { path: string; reason: string }[];
  native?: unknown;
  extensions?: Record<string, unknown>;
  synthesized?: boolean;
}

interface Call {
  call: Ref;
  tool: Tool;
  /** The route the tool took, such as `native`. It is not a file path. */
  path: string;
  batch?: Ref & { callIds: string[] };
}

interface TurnFinish {
  turn: Ref;
  items: Message[];
  outcome: 'completed' | 'failed' | 'cancelled' | 'max_iterations';
  continuationCount: number;
  lastAssistantItem?: Ref;
  usage?: JsonObject;
}

interface Payloads {
  'session.start': {
    session: Session;
    items: Message[];
    trigger: 'startup' | 'resume' | 'clear' | 'compact' | 'fork';
    harness: { name: string; version: string };
    permissionMode: string;
    manifest: JsonObject;
    resumedFrom?: Ref;
  };
  'session.end': {
    session: Session;
    items?: Part[];
    outcome: 'completed' | 'cancelled' | 'error' | 'unknown';
    reason: string;
    counters?: Record<string, number>;
  };
  'turn.start': {
    turn: Ref;
    items: Message[];
    trigger: 'user' | 'continuation' | 'hook' | 'external';
    expandedFrom?: string;
  };
  'turn.finish.before': TurnFinish;
  'turn.end': TurnFinish & { error?: ReportedError };
  'turn.progress': { turn: Ref; items?: Part[]; item: Ref; delta: Message; final: boolean };
  'tool.before': Call & { items?: Part[] };
  'tool.after': Call & {
    items: Message[];
    outcome: 'ok' | 'error' | 'denied' | 'cancelled' | 'timeout';
    execution: Execution;
    error?: ReportedError;
    durationMs?: number;
    fileChanges?: FileChange[];
  };
  'task.change.before': { items?: Part[]; task: Task };
  'task.change.after': { items?: Part[]; task: Task };
  'workspace.change.before': { items?: Part[]; workspace: Workspace };
  'workspace.change.after': { items?: Part[]; workspace: Workspace };
  'config.change.after': { change: { source: string; scope: string; settings: string[]; summary: string } };
  'file.changed': { items?: Part[]; changes: ChangedFile[] };
}

/** Validated like the others, but nothing here reads more than their envelope. */
type EnvelopeOnlyType =
  | 'model.request.before'
  | 'model.response.after'
  | 'model.error'
  | 'model.switch.before'
  | 'model.switch.after'
  | 'tool.permission.request'
  | 'tool.permission.resolved'
  | 'tool.progress'
  | 'tool.batch.after'
  | 'context.compact.before'
  | 'context.compact.after'
  | 'config.change.before'
  | 'user.attention'
  | 'user.elicitation.request'
  | 'user.elicitation.result'
  | 'user.message.inbound'
  | 'user.message.outbound'
  | 'hook.failure';

export type EventType = keyof Payloads | EnvelopeOnlyType;

export type EventOf<T extends EventType> = T extends keyof Payloads
  ? Envelope & { type: T } & Payloads[T]
  : Envelope & { type: T };

export type AhpEvent = EventOf<EventType>;
