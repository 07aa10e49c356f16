import { dirname } from 'node:path';
import type { Report, Signal } from '../agents/kit/signal';
import type { FolderRules } from '../capture/folders/area';
import { realPathOf } from '../capture/real-path';
import { secretPathTest } from '../capture/secrets';
import type { OpenCall, Reporter } from '../model/open-call';
import { uniqueName } from '../store/atomic-file';
import type { Store } from '../store/paths';
import { markProcess } from '../store/process-mark';
import { DEFAULT_SETTINGS, type Settings } from '../store/settings';
import { endCall, startCall } from './calls';
import { folderEvent, taskEvent } from './events/context-events';
import { labelEvent, linkEvent, sessionEvent } from './events/session-events';
import { withSecretAliases } from './follow-secrets';
import { send } from './outbox';
import type { ReportContext } from './report-context';
import { recordRewrites } from './rewrites';
import { noteSessionProcess } from './session-process';
import {
  closeSavedEdits,
  endBackground,
  endNamedBackground,
  endUnlistedBackground,
  settleCalls,
} from './settle-calls';
import { spawnExtensions } from './spawning-session';
import { SNAPSHOT_IDLE_MS, sweepSnapshots } from './sweep-snapshots';
import { todoChanges } from './todo-list';

export interface Recorder {
  store: Store;
  /** Missing when the user's settings cannot be read. */
  settings?: Settings;
  env: NodeJS.ProcessEnv;
  now: () => Date;
  /** The milliseconds that remain of the time budget. No file is read once it has run out. */
  timeLeft: () => number;
  /** False once the hook's caller has stopped waiting. No file is read then either. */
  isAwaited?: () => boolean;
  watcher?: FolderRules['watcher'];
}

/** For a report that may be recorded again after a kill. */
interface Repeatable {
  /** The same each time. It goes into the ids of events that nothing else identifies. */
  unique: string;
  /** Called once the events are in the inbox, and before the closed calls' records are removed. */
  onDelivered?: (closedCalls: string[]) => void;
}

/** Turns a report into events, and delivers them as one inbox entry. */
export function recordReport(
  report: Report,
  recorder: Recorder,
  { unique, onDelivered }: Repeatable = { unique: uniqueName() },
): void {
  const context: ReportContext = {
    store: recorder.store,
    reporter: reporterOf(report),
    agentProcess: markProcess(report.pid),
    now: recorder.now,
    isAwaited: recorder.isAwaited ?? (() => true),
    rulesFor: (call) => captureRules(recorder, call, report),
    outbox: { events: [], closedCalls: [] },
  };
  try {
    recordRewrites(context, report.signals);
    for (const [at, signal] of report.signals.entries())
      apply(context, signal, report, recorder.env, `${unique}-${at}`);
    if (report.signals.some(({ type }) => type === 'session-start' || type === 'turn-start'))
      noteSessionProcess(context, report.pid);
  } finally {
    send(context.store, context.outbox, onDelivered);
  }
  if (report.signals.some(({ type }) => type === 'session-end')) sweepSnapshots(context.store, Date.now(), 0);
  else if (report.signals.some(releasesSnapshots))
    sweepSnapshots(context.store, Date.now(), SNAPSHOT_IDLE_MS);
}

const releasesSnapshots = (signal: Signal): boolean =>
  signal.type === 'turn-end' ||
  (signal.type === 'call-end' && (signal.call.kind === 'shell' || signal.call.kind === 'other'));

function apply(
  context: ReportContext,
  signal: Signal,
  report: Report,
  env: NodeJS.ProcessEnv,
  unique: string,
): void {
  switch (signal.type) {
    case 'call-start':
      startCall(context, signal.call);
      return;
    case 'call-end':
      endCall(context, signal);
      return;
    case 'check-saves':
      closeSavedEdits(context);
      return;
    case 'check-rewrites':
      // `recordRewrites` has seen to it.
      return;
    case 'background-end':
      if ('call' in signal) endBackground(context, signal.call);
      else endNamedBackground(context, signal.name);
      return;
    case 'background-list':
      endUnlistedBackground(context, signal);
      return;
    case 'task':
      context.outbox.events.push(taskEvent(signal, context.reporter, context.now().toISOString()));
      return;
    case 'todos':
      for (const task of todoChanges(context.store, context.reporter, signal.todos)) {
        apply(context, { type: 'task', key: unique, task }, report, env, unique);
      }
      return;
    case 'label':
      context.outbox.events.push(
        labelEvent(signal, report, context.reporter, context.now().toISOString(), unique),
      );
      return;
    case 'folder':
      context.outbox.events.push(folderEvent(signal, context.reporter, context.now().toISOString(), unique));
      return;
    case 'settle':
      settleCalls(context, signal);
      return;
    case 'subagent-link':
      context.outbox.events.push(linkEvent(signal, context.reporter, context.now().toISOString(), unique));
      return;
    default: {
      const event = sessionEvent(signal, report, context.reporter, context.now().toISOString(), unique);
      const mayBeSpawned =
        signal.type === 'session-start' &&
        signal.trigger === 'startup' &&
        !report.hasSharedHost &&
        report.facts?.forkedFrom === undefined;
      const spawn =
        mayBeSpawned && spawnExtensions(context.store, context.reporter, report.facts, env, context.now());
      context.outbox.events.push(spawn ? { ...event, extensions: spawn } : event);
    }
  }
}

/** Folders are real paths, like the paths of the changes inside them. */
function reporterOf({
  source,
  turn,
  session: { id, agent, cwd, project, otherProjects = [] },
}: Report): Reporter {
  const workspaceRoots =
    project === undefined ? undefined : [...otherProjects, project].map((folder) => realPathOf(folder));
  return { source, turn, session: { id, agent, cwd: cwd && realPathOf(cwd), workspaceRoots } };
}

function captureRules(recorder: Recorder, call: OpenCall, report: Report): FolderRules {
  const { session } = call.reporter;
  const { store, env, settings, timeLeft, isAwaited } = recorder;
  const folders = [
    session.cwd,
    ...(session.workspaceRoots ?? []),
    report.session.cwd,
    report.session.project,
  ];
  const hasSecretName = secretPathTest(
    settings?.secretPatterns ?? [],
    [...new Set(folders)].filter((folder) => folder !== undefined),
    call.folder === undefined ? [] : [call.folder],
  );
  const isSecret = withSecretAliases(store, hasSecretName);
  let home: string | undefined;
  return {
    store,
    env,
    get home() {
      return (home ??= realPathOf(env.HOME || env.USERPROFILE || dirname(store.root)));
    },
    isSecret,
    secretsVersion: JSON.stringify(settings?.secretPatterns ?? null),
    budgetMs: (settings ?? DEFAULT_SETTINGS).hookBudgetMs,
    timeLeft,
    watcher: recorder.watcher,
    maxFileBytes: settings?.maxFileBytes ?? 0,
    withhold(path) {
      if (isSecret(path)) return 'excluded';
      // Without the user's patterns, any file may be a secret.
      if (!settings) return 'withheld';
      // Looking for the caller costs as much as reading a file. For a command's many files, `timeLeft` does it often enough.
      return timeLeft() < 0 || (call.kind === 'edit' && isAwaited?.() === false) ? 'not-captured' : undefined;
    },
  };
}
