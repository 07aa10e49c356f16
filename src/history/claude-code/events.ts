/** A session's transcripts as AHP events. Nothing is read but Claude Code's own files. */
import { agent as claudeCode } from '../../agents/claude-code/agent';
import { messageIn } from '../../agents/claude-code/messages';
import type { Fields } from '../../agents/kit/payload';
import type { Report } from '../../agents/kit/signal';
import { secretPathTest } from '../../capture/secrets';
import { messageOf } from '../../model/refusal';
import type { AhpEvent } from '../../protocol/events';
import { eventId } from '../../recorder/events/envelope';
import { labelEvent, sessionEvent } from '../../recorder/events/session-events';
import type { Settings } from '../../store/settings';
import { Conversation, type EventGroup } from './conversation';
import { KnownFiles } from './known-files';
import type { SubagentTranscript, Transcript } from './locate';
import { outlineOf } from './outline';
import { isMessage, readRows, timeOf, type TranscriptFile } from './rows';

export const SOURCE = claudeCode.source;

export type HistoryItem = { file: string; line: number | null } & (
  | { kind: 'events'; events: EventGroup }
  /** A session's title and origin, or a subagent's parent. These come last, and alone must not create a session. */
  | { kind: 'labels'; event: AhpEvent }
  | { kind: 'fault'; message: string }
);

export async function* readHistory(transcript: Transcript, settings: Settings): AsyncGenerator<HistoryItem> {
  const { facts, copiedLines, own } = await outlineOf(transcript);
  const { maxFileBytes, secretPatterns } = settings;
  const session = { id: transcript.session, cwd: own?.cwd };
  const main = {
    source: SOURCE,
    harness: { name: 'claude-code', version: own?.version ?? 'unknown' },
    session,
    facts,
  };
  const isSecret = (path: string, cwd: string | undefined): boolean =>
    secretPathTest(secretPatterns, [own?.cwd ?? [], cwd ?? []].flat())(path);
  const follow = (who: Omit<Report, 'signals'>, spawnCall?: string): Conversation => {
    const rules = { maxFileBytes, isSecret };
    return new Conversation(who, new KnownFiles(transcript.backups, maxFileBytes), rules, spawnCall);
  };

  yield* findingsOf(
    transcript,
    follow(main),
    (row, line) =>
      (!isMessage(row) && !messageIn(row, false)) || (line > copiedLines && row.isSidechain !== true),
  );
  if (!own) return;
  const parentLabels: HistoryItem[] = [];
  for (const subagent of transcript.subagents) {
    const { id, title, spawnCall } = subagent;
    const who = { ...main, session: { ...session, agent: { id } }, facts: { title } };
    // /branch also copies the subagents of the session that it forks. Their rows are older than the fork's own.
    const isOwn = (row: Fields): boolean => (timeOf(row.timestamp) ?? Infinity) >= own.first;
    let last: string | undefined;
    for await (const item of findingsOf(subagent, follow(who, spawnCall), isOwn)) {
      if (item.kind === 'events') last = item.events[0]?.time;
      yield item;
    }
    if (last !== undefined && spawnCall !== undefined) parentLabels.push(parentLabel(subagent, who, last));
  }
  // A nested subagent's file may be read before its parent's.
  yield* parentLabels;

  // The same event is sent twice: at the first time to date the session, and at the last so that its title wins.
  for (const time of [own.first, own.last]) {
    const start = sessionEvent(
      { type: 'session-start', trigger: 'resume' },
      { ...main, signals: [] },
      { source: main.source, session, turn: 'history' },
      new Date(time).toISOString(),
    );
    yield {
      kind: 'labels',
      event: { ...start, turn: undefined } as AhpEvent,
      file: transcript.path,
      line: null,
    };
  }
}

function parentLabel(subagent: SubagentTranscript, who: Omit<Report, 'signals'>, time: string): HistoryItem {
  const { source, session } = who;
  const facts = { edge: 'task_spawn', parent: { id: session.id, agent: subagent.parentAgent } } as const;
  // The folder is left out, because the subagent may have worked in another than its session.
  const reporter = { source, session: { id: session.id, agent: session.agent } };
  const label = labelEvent(
    { type: 'label', spawnCall: subagent.spawnCall },
    { ...who, facts, signals: [] },
    reporter,
    time,
  );
  const event = { ...label, id: eventId(reporter, 'agent', subagent.id, 'parent') };
  return { kind: 'labels', event, file: subagent.path, line: null };
}

async function* findingsOf(
  source: TranscriptFile,
  conversation: Conversation,
  isOwn: (row: Fields, line: number) => boolean,
): AsyncGenerator<HistoryItem> {
  const file = source.path;
  function* attempt(groups: Iterable<EventGroup>, line: number | null): Generator<HistoryItem> {
    try {
      for (const events of groups) if (events.length > 0) yield { kind: 'events', events, file, line };
    } catch (error) {
      conversation.noteDamage();
      yield { kind: 'fault', message: messageOf(error), file, line };
    }
  }

  for await (const entry of readRows(source)) {
    if (entry.kind === 'fault') {
      conversation.noteDamage();
      yield { ...entry, file };
    } else if (isOwn(entry.row, entry.line)) {
      yield* attempt(conversation.read(entry.row), entry.line);
    }
  }
  yield* attempt(conversation.finish(), null);
}
