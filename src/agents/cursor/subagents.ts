/**
 * Cursor runs a subagent as a conversation of its own, whose payloads name no parent. We link it to its parent once its
 * transcript is on the disk, since the transcript's path names the parent.
 */
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { modifiedAt } from '../kit/agent-files';
import { SETTLE_ALL_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import { defineNote } from '../kit/notes';
import { type Fields, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { childAt, childrenOf, type ChildTranscript, findChild, taskOf } from './transcripts';

/** The conversation that sent a payload. */
export interface Conversation {
  payload: Fields;
  store: Store;
  /** What the payload says of the conversation itself. */
  report: Report;
  /** The folder of the project's transcripts. */
  transcripts: string | undefined;
}

/**
 * `unplaced` may be a root or a subagent. A `child` becomes `finished` when its parent reports a stop, and a `child`
 * again at its next call.
 */
type Role = 'root' | 'unplaced' | 'child' | 'finished';

/** What earlier hook runs found out about a conversation. `since` is when we first heard of it, in milliseconds. */
const roleNote = defineNote<string, { role: Role; since: number }>((id) => `cursor-${shortHash(id)}`);

function setRole(store: Store, id: string, role: Role): void {
  const earlier = roleNote.recall(store, id);
  if (earlier?.role !== role) roleNote.remember(store, id, { role, since: earlier?.since ?? Date.now() });
}

/** Only a root is started, or prompted, by the person. */
export function noteRoot({ store, report }: Conversation): Report[] {
  setRole(store, report.session.id, 'root');
  return [report];
}

/** The link comes before the call, so that a subagent whose transcript exists by then never shows as a root. */
export function linkAtCall(conversation: Conversation): Report[] {
  const { store, report, transcripts } = conversation;
  const { id } = report.session;
  const role = roleNote.recall(store, id)?.role ?? 'unplaced';
  if (role === 'root') return [report];
  const found = role === 'unplaced' && transcripts !== undefined ? findChild(transcripts, id) : undefined;
  setRole(store, id, role === 'unplaced' && !found ? 'unplaced' : 'child');
  return [...(found ? linkChild(conversation, found) : []), report];
}

/** This payload may name the subagent's transcript. Nothing else ties a subagent to the call that started it. */
export function linkAtSubagentStop(conversation: Conversation): Report[] {
  const { payload, store, report } = conversation;
  const path = textOf(payload.agent_transcript_path);
  const named = path === undefined ? undefined : childAt(path, report.session.id);
  if (!named?.path.endsWith('.jsonl') || named.child === named.parent)
    return [report, ...linkNewDescendants(conversation)];
  setRole(store, named.child, 'finished');
  return [
    report,
    ...linkChild(conversation, named, textOf(payload.description), textOf(payload.subagent_id)),
    reportOfChild(conversation, named, [SETTLE_ALL_CALLS, TURN_COMPLETED]),
  ];
}

/** A subagent may go on in the background, so its calls stay open unless the turn was aborted. */
export const linkAtTurnEnd = (conversation: Conversation): Report[] =>
  finishDescendants(conversation, conversation.payload.status === 'aborted');

export const linkAtSessionEnd = (conversation: Conversation): Report[] =>
  finishDescendants(conversation, true);

function finishDescendants(conversation: Conversation, hasAllStopped: boolean): Report[] {
  const { store, report } = conversation;
  const reports = [report, ...linkNewDescendants(conversation)];
  for (const found of descendantsOf(conversation)) {
    const role = roleNote.recall(store, found.child)?.role;
    const signals = [
      ...(hasAllStopped ? [SETTLE_ALL_CALLS] : []),
      ...(role === 'child' ? [TURN_COMPLETED] : []),
    ];
    if (role === 'child') setRole(store, found.child, 'finished');
    if (role !== undefined && signals.length > 0) reports.push(reportOfChild(conversation, found, signals));
  }
  return reports;
}

/** A subagent that only read has started no hook and has no note. It is linked if it ran since we know its parent. */
function linkNewDescendants(conversation: Conversation): Report[] {
  const { store, report } = conversation;
  const since = roleNote.recall(store, report.session.id)?.since ?? Infinity;
  return descendantsOf(conversation).flatMap((found) => {
    const role = roleNote.recall(store, found.child)?.role;
    if (role === undefined ? modifiedAt(found.path) < since : role !== 'unplaced') return [];
    setRole(store, found.child, 'child');
    return linkChild(conversation, found);
  });
}

function descendantsOf({ transcripts, report }: Conversation): ChildTranscript[] {
  if (transcripts === undefined) return [];
  const found = new Map(childrenOf(transcripts, report.session.id).map((each) => [each.child, each]));
  for (const { child } of found.values()) {
    for (const each of childrenOf(transcripts, child)) found.set(each.child, each);
  }
  found.delete(report.session.id);
  return [...found.values()];
}

function linkChild(
  conversation: Conversation,
  found: ChildTranscript,
  title?: string,
  spawnCall?: string,
): Report[] {
  const prompt = taskOf(found);
  const link = reportOfChild(conversation, found, [{ type: 'label', spawnCall }]);
  return [
    { ...link, facts: { title, edge: 'task_spawn', parent: { id: found.parent } } },
    {
      ...reportOfChild(conversation, found, prompt === undefined ? [] : [{ type: 'turn-start', prompt }]),
      turn: 'task',
    },
  ];
}

/** The child's folder is not known here: it may be a worktree. */
function reportOfChild({ report }: Conversation, { child }: ChildTranscript, signals: Signal[]): Report {
  return { source: report.source, harness: report.harness, session: { id: child }, signals };
}
