/** The two AHP extensions of Agent Lineage. This module is safe to load in the hook. */
import type { SeenCheckout } from '../model/checkout';
import type { CommandWords } from '../model/command-words';
import type { CapturedSide } from '../model/file-state';
import type { Edge } from '../model/session';
import type { AhpEvent } from './events';

export const SESSION_EXTENSION = 'dev.agent-lineage.session';
export const CAPTURE_EXTENSION = 'dev.agent-lineage.capture';

/** What AHP cannot say about a session. Any producer may send it, on any event. */
export interface SessionExtension {
  title?: string;
  /** Comes together with `parent`. */
  edge?: Edge;
  parent?: { source?: string; id: string; agent?: string };
  /** The origin's `session.id`, or null for a fork whose origin is unknown. */
  forkedFrom?: string | null;
}

/** Why a turn began, if not by a person's prompt to the main session. */
export type TurnCause =
  /** A subagent's first turn. */
  | { kind: 'spawn' }
  /** A further instruction to a subagent. The call that sent it has the same key as its `message`. */
  | { kind: 'message'; key: string }
  /** The background work of these calls has ended. The list is empty unless all of them are known. */
  | { kind: 'notification'; calls: string[] }
  | { kind: 'unknown' };

/** On `tool.before` and `tool.after`. */
export interface CapturedCall {
  /** `edit` names its paths; `shell` and `other` may write anywhere; `spawn` is not watched. */
  kind: 'edit' | 'shell' | 'other' | 'spawn';
  /** The folders watched for a `shell` or `other` call. */
  folders?: string[];
  /** Those of `folders` that are linked worktrees. */
  worktrees?: string[];
  /** On `tool.before`, the linked worktrees. On `tool.after`, the checkouts in which the call changed or committed. */
  checkouts?: SeenCheckout[];
  /** On `tool.before`, if the command's words say anything about what it writes. */
  words?: CommandWords;
  /** Why the call could not be observed, in whole or in part. It is listed as an unknown change. */
  gap?: string;
  /** On `tool.after`: the command goes on after its call closed, or has now stopped. */
  background?: 'started' | 'stopped';
  /** On `tool.after`: the call may have written up to this time, which is later than the event's own. */
  until?: string;
  /** The agent writes through the editor's buffers, so a save during this call is not the person's. */
  throughEditor?: boolean;
  /** On `tool.after`: the key of the message that the call sent to a subagent. */
  message?: string;
}

/** On a `file.changed` with exactly one entry. The event's `time` is when `after` had been read. */
export interface CapturedChange {
  /** `exact`: the call ran and named the path. `person`: a save in the editor, with no session. */
  claim: 'exact' | 'observed' | 'person';
  /** The `call.id` of the call that was open. */
  call?: string;
  /** When the hook began to read `before`, as RFC 3339. */
  since: string;
  before: CapturedSide;
  after: CapturedSide;
  /** Only in imported history: an unknown side's text as the agent saw it, in base64. It is not the file's bytes. */
  seen?: { before?: string; after?: string };
  /** When the file system says that `after` was written, where its clock is fine enough to tell. */
  writtenAt?: string;
  /** On the creation half of a rename: the path whose removal is the other half. */
  movedFrom?: string;
  /** The git operation that made this change, such as `checkout`. */
  gitOperation?: string;
  /** The file is older than the call: it was moved or unpacked in, so the call did not write its lines. */
  arrived?: boolean;
  /** The lines that the change adds were in the file earlier, so the call put them back and did not write them. */
  restored?: boolean;
  /** The permission bits that the file had before the change. */
  permissions?: number;
}

/** What only our own hook knows. It is ignored in an import and from a receiver. */
export interface CaptureExtension {
  call?: CapturedCall;
  change?: CapturedChange;
  /** On `turn.start`. */
  cause?: TurnCause;
  /** With a declared parent: the `call.id` of the parent's call that started this session. */
  spawnCall?: string;
  /** The agent itself archived, restored or deleted the event's session. */
  lifecycle?: 'archive' | 'unarchive' | 'delete';
}

/** Only for an event that we made ourselves: a producer's is not to be believed. */
export const captureOf = (event: AhpEvent): CaptureExtension | undefined =>
  event.extensions?.[CAPTURE_EXTENSION] as CaptureExtension | undefined;
