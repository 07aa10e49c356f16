/** A subagent is a conversation of its own, whose payloads name no parent. It is attached once the disk does. */
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { modifiedAt } from '../kit/agent-files';
import { SETTLE_ALL_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import { type Fields, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { childAt, childrenOf, type ChildTranscript, findChild, taskOf } from './transcripts';

/** What earlier hook runs found out about a conversation. */
interface Standing {
  /** A `child` is `finished` from its parent's word of that until its next call. */
  role: 'root' | 'unplaced' | 'child' | 'finished';
  /** When we first heard of it, in milliseconds. */
  since: number;
}

export interface Family {
  store: Store;
  /** The report of the conversation that sent the payload. */
  report: Report;
  transcripts: string | undefined;
}

const noteOf = (conversation: string): string => `cursor-${shortHash(conversation)}`;

const standingOf = (store: Store, conversation: string): Standing | undefined =>
  readNote(store, noteOf(conversation)) as Standing | undefined;

function setRole(store: Store, conversation: string, role: Standing['role']): void {
  const earlier = standingOf(store, conversation);
  if (earlier?.role !== role)
    writeNote(store, noteOf(conversation), { role, since: earlier?.since ?? Date.now() });
}

/** Only a root is started, or prompted, by the person. */
export function noteRoot({ store, report }: Family): void {
  setRole(store, report.session.id, 'root');
}

/** At a call. The link comes first, so that a subagent whose transcript exists by then never shows as a root. */
export function placeCaller(family: Family): Report[] {
  const { store, report, transcripts } = family;
  const { id } = report.session;
  const role = standingOf(store, id)?.role ?? 'unplaced';
  if (role === 'root') return [];
  const found = role === 'unplaced' && transcripts !== undefined ? findChild(transcripts, id) : undefined;
  setRole(store, id, role === 'unplaced' && !found ? 'unplaced' : 'child');
  return found ? introduce(family, found) : [];
}

/** At a subagent's stop. The payload may name its transcript, and that alone ties it to its call. */
export function subagentStopped(family: Family, payload: Fields): Report[] {
  const { store, report } = family;
  const path = textOf(payload.agent_transcript_path);
  const named = path === undefined ? undefined : childAt(path, report.session.id);
  if (!named?.path.endsWith('.jsonl') || named.child === named.parent) return attachChildren(family);
  setRole(store, named.child, 'finished');
  return [
    ...introduce(family, named, textOf(payload.description), textOf(payload.subagent_id)),
    about(family, named, [SETTLE_ALL_CALLS, TURN_COMPLETED]),
  ];
}

/** At the end of a turn. A subagent may go on in the background, so its calls stay open unless all has stopped. */
export function turnStopped(family: Family, hasAllStopped: boolean): Report[] {
  const reports = attachChildren(family);
  for (const found of descendantsOf(family, family.report.session.id)) {
    const role = standingOf(family.store, found.child)?.role;
    const signals = [
      ...(hasAllStopped ? [SETTLE_ALL_CALLS] : []),
      ...(role === 'child' ? [TURN_COMPLETED] : []),
    ];
    if (role === 'child') setRole(family.store, found.child, 'finished');
    if (role !== undefined && signals.length > 0) reports.push(about(family, found, signals));
  }
  return reports;
}

/** One that only read has started no hook. It counts if it ran while we were listening to its parent. */
function attachChildren(family: Family): Report[] {
  const { store, report } = family;
  const since = standingOf(store, report.session.id)?.since ?? Infinity;
  return descendantsOf(family, report.session.id).flatMap((found) => {
    const role = standingOf(store, found.child)?.role;
    if (role === undefined ? modifiedAt(found.path) < since : role !== 'unplaced') return [];
    setRole(store, found.child, 'child');
    return introduce(family, found);
  });
}

function descendantsOf({ transcripts }: Family, conversation: string): ChildTranscript[] {
  if (transcripts === undefined) return [];
  const found = new Map(childrenOf(transcripts, conversation).map((each) => [each.child, each]));
  for (const { child } of found.values()) {
    for (const each of childrenOf(transcripts, child)) found.set(each.child, each);
  }
  found.delete(conversation);
  return [...found.values()];
}

function introduce(family: Family, found: ChildTranscript, title?: string, spawnCall?: string): Report[] {
  const prompt = taskOf(found);
  const link = about(family, found, [{ type: 'label', spawnCall }]);
  return [
    { ...link, facts: { title, edge: 'task_spawn', parent: { id: found.parent } } },
    { ...about(family, found, prompt === undefined ? [] : [{ type: 'turn-start', prompt }]), turn: 'task' },
  ];
}

/** The child's folder is not known here: it may be a worktree. */
function about({ report }: Family, { child }: ChildTranscript, signals: Signal[]): Report {
  return { source: report.source, harness: report.harness, session: { id: child }, signals };
}
