/** Brings an agent's past sessions into the ledger, one transcript at a time. */
import { realPathOf } from '../capture/real-path';
import { type Finding, readHistory, SOURCE } from '../history/claude-code/events';
import { findTranscripts, measureTranscript, projectsFolder } from '../history/claude-code/locate';
import { findSession, sourceId } from '../ledger/database/session-rows';
import type { Context } from '../ledger/database/store-context';
import { findEvent } from '../ledger/record/event-history';
import { type Incoming, recordBatch } from '../ledger/record/record-batch';
import { absolutePath, isInside } from '../model/paths';
import { checkMessage } from '../protocol/check-message';
import type { AhpEvent } from '../protocol/events';
import { drainInbox } from '../recorder/upkeep/drain-inbox';
import { readSettings, type Settings } from '../store/settings';

/** A transaction this size keeps other processes waiting for well under a second. */
const BATCH_BYTES = 2 * 1024 * 1024;
const LISTED_PROBLEMS = 20;

export interface HistoryQuery {
  /** The workspace. A session belongs to it if it began in one of these folders or under it. */
  folders: readonly string[];
  home: string;
  /** To cross to another thread it has to be a plain object, such as `{ ...process.env }`. */
  env: Record<string, string | undefined>;
}

export interface PastSessions {
  /** Where the agent keeps its transcripts. */
  searched: string;
  /** Newest first. */
  transcripts: { path: string; size: number }[];
}

export interface HistoryProblem {
  file: string;
  /** Null when it is about the whole file. */
  line: number | null;
  message: string;
}

export interface HistoryImport {
  /** `known`: all of it was imported before, or recorded live. `empty`: it has no turn of its own. */
  outcome: 'imported' | 'known' | 'deleted' | 'empty';
  /** What was added. `sessions` counts the session and each subagent that got anything. */
  sessions: number;
  changes: number;
  /** The first few lines that were left out, and how many there were in all. */
  problems: HistoryProblem[];
  problemCount: number;
}

/** Claude Code's history. To show progress or to cancel, list the transcripts and import them in turn. */
export interface HistoryApi {
  pastSessions(query: HistoryQuery): Promise<PastSessions>;
  /** Takes a `path` of `pastSessions`. If it is cut short, what it recorded stays, and a second call completes it. */
  importPastSession(path: string): Promise<HistoryImport>;
}

export function historyApi(context: Context): HistoryApi {
  return {
    async pastSessions({ folders, home, env }) {
      const spellings = folders.flatMap((folder) => [folder, realPathOf(folder)]);
      const isInWorkspace = (cwd: string): boolean =>
        spellings.some((folder) => isInside(absolutePath(cwd, null), absolutePath(folder, null)));
      const searched = projectsFolder({ home, env });
      return { searched, transcripts: await findTranscripts(searched, spellings, isInWorkspace) };
    },

    async importPastSession(path) {
      const { ledger, store } = context;
      const settings = readSettings(store);
      // Measured before draining: a hook reports before its row is written, so what is live is then known as live.
      const transcript = measureTranscript(path);
      await drainInbox(context, settings);
      const source = ledger.write(() => sourceId(ledger, SOURCE));
      const recorded = () => findSession(ledger, { source, session: transcript.session, agent: '' });
      const run = new HistoryRun(context, settings);
      if (recorded()?.creation === 'seen') return run.result(true);

      for await (const finding of readHistory(transcript, settings)) {
        if (finding.kind === 'fault') {
          run.report(finding, finding.message);
        } else if (finding.kind === 'labels') {
          run.commit();
          if (recorded()) run.add(finding, [finding.event]);
        } else if (!findEvent(ledger, source, finding.events[0]?.id)) {
          run.add(finding, finding.events);
        }
      }
      run.commit();
      return run.result(recorded() !== undefined);
    },
  };
}

type Place = Pick<Finding, 'file' | 'line'>;

/** Records the events of one transcript in batches, and counts what became of them. */
class HistoryRun {
  private batch: (Incoming & { event: AhpEvent; place: Place })[] = [];
  private size = 0;
  private readonly agents = new Set<string | undefined>();
  private readonly counts = { changes: 0, problemCount: 0 };
  private readonly problems: HistoryProblem[] = [];
  private wasDeleted = false;

  constructor(
    private readonly context: Context,
    private readonly settings: Settings,
  ) {}

  /** The events go into one transaction. */
  add({ file, line }: Place, events: AhpEvent[]): void {
    for (const event of events) {
      const text = JSON.stringify(event);
      const message = { line: line ?? 0, text, verdict: checkMessage(text) };
      this.batch.push({ message, provenance: 'history', event, place: { file, line } });
      this.size += text.length;
    }
    if (this.size >= BATCH_BYTES) this.commit();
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
      if (result?.kind !== 'recorded' || event.type === 'session.start' || event.type === 'turn.end') return;
      this.agents.add(event.session?.agent?.id);
      if (event.type === 'file.changed') this.counts.changes += 1;
    });
  }

  report({ file, line }: Place, message: string): void {
    if (++this.counts.problemCount <= LISTED_PROBLEMS) this.problems.push({ file, line, message });
  }

  result(isInLedger: boolean): HistoryImport {
    const sessions = this.agents.size;
    const otherwise = isInLedger ? 'known' : this.wasDeleted ? 'deleted' : 'empty';
    return {
      outcome: sessions > 0 ? 'imported' : otherwise,
      sessions,
      ...this.counts,
      problems: this.problems,
    };
  }
}
