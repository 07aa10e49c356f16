import type { Report, Signal } from '../agents/signal';
import type { Origin } from '../capture/open-calls';
import { markProcess } from '../capture/process-mark';
import { realPathOf } from '../capture/real-path';
import { secretPathTest } from '../capture/secrets';
import type { CaptureRules } from '../capture/watch';
import type { Store } from '../store/paths';
import type { Settings } from '../store/settings';
import { endCall, type Run, settleCalls, startCall } from './calls';
import { send } from './outbox';
import { linkEvent, sessionEvent } from './session-events';

export interface Recorder {
  store: Store;
  /** Missing when the user's settings cannot be read. */
  settings?: Settings;
  now: () => Date;
  /** In milliseconds since the epoch. No file is read after it. */
  deadline: number;
}

/** Turns a report into events, and delivers them as one inbox entry. */
export function record(report: Report, recorder: Recorder): void {
  const run: Run = {
    store: recorder.store,
    origin: originOf(report),
    agentProcess: markProcess(report.pid),
    now: recorder.now,
    rulesFor: (origin) => captureRules(recorder, origin, report),
    outbox: { events: [], closedCalls: [] },
  };
  try {
    for (const signal of report.signals) apply(run, signal, report);
  } finally {
    send(run.store, run.outbox);
  }
}

function apply(run: Run, signal: Signal, report: Report): void {
  switch (signal.type) {
    case 'call-start':
      startCall(run, signal.call);
      return;
    case 'call-end':
      endCall(run, signal.call, signal.outcome);
      return;
    case 'settle':
      settleCalls(run, signal);
      return;
    case 'subagent-link':
      run.outbox.events.push(linkEvent(signal, run.origin, run.now().toISOString()));
      return;
    default:
      run.outbox.events.push(sessionEvent(signal, report, run.origin, run.now().toISOString()));
  }
}

/** Folders are real paths, like the paths of the changes inside them. */
function originOf({ source, turn, session: { id, agent, cwd, project } }: Report): Origin {
  const workspaceRoots = project === undefined ? undefined : [realPathOf(project)];
  return { source, turn, session: { id, agent, cwd: cwd && realPathOf(cwd), workspaceRoots } };
}

function captureRules(recorder: Recorder, { session }: Origin, report: Report): CaptureRules {
  const { settings, now, deadline } = recorder;
  const folders = [
    session.cwd,
    ...(session.workspaceRoots ?? []),
    report.session.cwd,
    report.session.project,
  ];
  const isSecret = secretPathTest(
    settings?.secretPatterns ?? [],
    folders.filter((folder) => folder !== undefined),
  );
  return {
    maxFileBytes: settings?.maxFileBytes ?? 0,
    withhold(path) {
      if (isSecret(path)) return 'excluded';
      // Without the user's patterns, any file may be a secret.
      if (!settings) return 'withheld';
      return now().getTime() > deadline ? 'not-captured' : undefined;
    },
  };
}
