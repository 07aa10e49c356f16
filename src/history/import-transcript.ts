/** Records one of Claude Code's past sessions in the ledger. */
import { wouldAddSeenText } from '../ledger/contents/seen-texts';
import { findSession, sourceId } from '../ledger/database/session-rows';
import type { StoreContext } from '../ledger/database/store-context';
import { findEvent } from '../ledger/record/event-history';
import { type Incoming, recordBatch } from '../ledger/record/record-batch';
import { SIDE_NAMES } from '../model/receipt';
import { checkMessage } from '../protocol/check-message';
import type { AhpEvent } from '../protocol/events';
import { type CapturedChange, captureOf } from '../protocol/extensions';
import { drainInbox } from '../recorder/upkeep/drain-inbox';
import { readSettings, type Settings } from '../store/settings';
import { readHistory, SOURCE } from './claude-code/events';
import type { HistoryItem } from './claude-code/findings';
import { measureTranscript } from './claude-code/locate';
import type { Projects } from './projects';
import type { Skipped } from './skipped';

/** A transaction this size keeps other processes waiting for well under a second. */
const BATCH_BYTES = 2 * 1024 * 1024;

const LISTED_PROBLEMS = 20;

/** These only label or close what is there, so they do not make a session count as imported. */
const UNCOUNTED_EVENTS = new Set(['session.start', 'turn.end', 'config.change.after']);

export interface HistoryProblem {
  file: string;
  /** Null for a problem of the whole file. */
  line: number | null;
  message: string;
}

export interface HistoryImport {
  /** `known`: the session was imported before, or recorded live. `empty`: the session has no turn of its own. */
  outcome: 'imported' | 'known' | 'deleted' | 'empty';
  /** What was added. `sessions` counts the session and each subagent that got anything. */
  sessions: number;
  changes: number;
  /** Of those changes: the ones whose diff is only as Claude Code saw it, and the ones that have no diff. */
  asSeen: number;
  withoutDiff: number;
  /** Changes that an earlier import brought in without their texts, and that have now got them. */
  completed: number;
  skipped: Skipped[];
  /** The first few lines that were left out, and how many there were in all. */
  problems: HistoryProblem[];
  problemCount: number;
}

export async function importTranscript(
  context: StoreContext,
  projects: Projects,
  path: string,
): Promise<HistoryImport> {
  const { ledger, store } = context;
  const settings = readSettings(store);
  // Measure first, then drain. A hook runs before its row is written, so each measured row's live events are then in.
  const transcript = measureTranscript(path, await projects.of(path));
  await drainInbox(context, settings);
  const source = ledger.write(() => sourceId(ledger, SOURCE));
  const recorded = (agent = '') => findSession(ledger, { source, session: transcript.session, agent });
  const importing = new TranscriptImport(context, settings);
  if (recorded()?.creation === 'seen') return importing.result(true);

  const others = await projects.othersThan(path, ledger, source);
  const addsText = (event: AhpEvent): boolean => {
    const change = changeIn(event);
    const row = change && findEvent(ledger, source, event.id);
    return change !== undefined && row !== undefined && wouldAddSeenText(ledger, row.id, change);
  };
  for await (const item of readHistory(transcript, others, settings)) {
    if (item.kind === 'fault') {
      importing.report(item, item.message);
    } else if (item.kind === 'skipped') {
      importing.skip(item);
    } else if (item.kind === 'labels') {
      importing.commit();
      if (recorded(item.event.session?.agent?.id)) importing.add(item, [item.event]);
    } else if (findEvent(ledger, source, item.events[0]?.id)) {
      importing.complete(item, item.events.filter(addsText));
    } else {
      importing.add(item, item.events);
    }
  }
  importing.commit();
  return importing.result(recorded() !== undefined);
}

const changeIn = (event: AhpEvent): CapturedChange | undefined => captureOf(event)?.change;

type TranscriptLine = Pick<HistoryItem, 'file' | 'line'>;

/** Records the events of one transcript in batches, and counts what became of them. */
class TranscriptImport {
  private batch: (Incoming & { event: AhpEvent; place: TranscriptLine })[] = [];
  private size = 0;
  private readonly agents = new Set<string | undefined>();
  private readonly counts = { changes: 0, asSeen: 0, withoutDiff: 0, completed: 0, problemCount: 0 };
  private readonly skipped: Skipped[] = [];
  private readonly problems: HistoryProblem[] = [];
  private wasDeleted = false;

  constructor(
    private readonly context: StoreContext,
    private readonly settings: Settings,
  ) {}

  /** The events go into one transaction. */
  add({ file, line }: TranscriptLine, events: AhpEvent[]): void {
    for (const event of events) {
      const text = JSON.stringify(event);
      const message = { line: line ?? 0, text, verdict: checkMessage(text) };
      this.batch.push({ message, provenance: 'history', event, place: { file, line } });
      this.size += text.length;
    }
    if (this.size >= BATCH_BYTES) this.commit();
  }

  /** Sends changes again that are recorded without their texts. */
  complete(place: TranscriptLine, events: AhpEvent[]): void {
    this.counts.completed += events.length;
    this.add(place, events);
  }

  commit(): void {
    const { batch } = this;
    [this.batch, this.size] = [[], 0];
    if (batch.length === 0) return;
    const results = recordBatch(this.context, batch, this.settings);
    batch.forEach(({ event, place }, index) => {
      const result = results[index];
      if (result?.kind === 'invalid') this.report(place, result.problems[0]?.message ?? 'it is invalid');
      if (result?.kind === 'dropped') this.wasDeleted = true;
      const change = changeIn(event);
      if (change && result?.kind === 'dropped') this.skip({ ...place, reason: 'deleted', count: 1 });
      if (result?.kind !== 'recorded' || UNCOUNTED_EVENTS.has(event.type)) return;
      this.agents.add(event.session?.agent?.id);
      if (change) this.count(change);
    });
  }

  private count(change: CapturedChange): void {
    const unknown = SIDE_NAMES.filter((side) => change[side].kind === 'unknown');
    this.counts.changes += 1;
    if (unknown.some((side) => change.seen?.[side] === undefined)) this.counts.withoutDiff += 1;
    else if (unknown.length > 0) this.counts.asSeen += 1;
  }

  skip({ reason, file, line, count }: Skipped): void {
    this.skipped.push({ reason, file, line, count });
  }

  report({ file, line }: TranscriptLine, message: string): void {
    if (++this.counts.problemCount <= LISTED_PROBLEMS) this.problems.push({ file, line, message });
  }

  result(isInLedger: boolean): HistoryImport {
    const sessions = this.agents.size;
    const otherwise = isInLedger ? 'known' : this.wasDeleted ? 'deleted' : 'empty';
    return {
      outcome: sessions > 0 ? 'imported' : otherwise,
      sessions,
      ...this.counts,
      skipped: this.skipped,
      problems: this.problems,
    };
  }
}
