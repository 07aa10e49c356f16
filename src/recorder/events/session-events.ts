import type { Report, Signal, SubagentLink } from '../../agents/kit/signal';
import type { Reporter } from '../../model/open-call';
import type { AhpEvent, Message, Ref } from '../../protocol/events';
import { CAPTURE_EXTENSION, SESSION_EXTENSION, type SessionExtension } from '../../protocol/extensions';
import { uniqueName } from '../../store/atomic-file';
import { callEventId, envelope, eventId } from './envelope';

type SessionSignal = Extract<Signal, { type: `${'session' | 'turn'}-${string}` }>;

const OBSERVED_EVENTS = [
  'session.start',
  'session.end',
  'turn.start',
  'turn.end',
  'tool.before',
  'tool.after',
  'file.changed',
  'task.change.after',
  'workspace.change.after',
  'config.change.after',
];

const MANIFEST = {
  events: OBSERVED_EVENTS.map((event) => ({ event, modes: ['observe'] })),
  gaps: [],
  transports: ['in_process'],
  authentication: [],
  toolPaths: ['native'],
  contentCategories: [],
  correlationIdentityFields: [],
  limits: {},
  managedPolicy: { scopes: ['user'], disableable: true },
};

export function sessionEvent(
  signal: SessionSignal,
  report: Report,
  reporter: Reporter,
  time: string,
  unique = uniqueName(),
): AhpEvent {
  const turn = turnOf(reporter, unique);
  const { agent } = reporter.session;
  const hasFacts = Object.values(report.facts ?? {}).some((fact) => fact !== undefined);
  const base = (...idSegments: string[]) => ({
    ...envelope(reporter, eventId(reporter, ...(agent ? ['agent', agent.id] : []), ...idSegments), time),
    extensions: hasFacts ? { [SESSION_EXTENSION]: report.facts } : undefined,
  });

  switch (signal.type) {
    case 'session-start':
      return {
        ...(signal.trigger === 'startup' ? base('created') : base(signal.trigger, turn.id)),
        type: 'session.start',
        trigger: signal.trigger,
        harness: report.harness,
        permissionMode: signal.permissionMode ?? 'unknown',
        manifest: MANIFEST,
        items: [],
      };
    case 'session-end':
      return { ...base('end', turn.id), type: 'session.end', outcome: 'unknown', reason: signal.reason };
    case 'turn-start': {
      const start = base('turn', turn.id);
      const { cause } = signal;
      return {
        ...start,
        extensions: cause ? { ...start.extensions, [CAPTURE_EXTENSION]: { cause } } : start.extensions,
        type: 'turn.start',
        turn,
        trigger: signal.prompt === undefined || cause?.kind === 'message' ? 'external' : 'user',
        items: signal.prompt === undefined ? [] : [userMessage(turn, signal.prompt)],
      };
    }
    case 'turn-end':
      return {
        ...base('turn', turn.id, signal.outcome),
        type: 'turn.end',
        turn,
        outcome: signal.outcome,
        continuationCount: 0,
        items: [],
      };
  }
}

/** AHP has no event for labelling a session, so our extensions go on a `config.change.after` that says nothing else. */
export function labelEvent(
  { lifecycle, spawnCall }: Extract<Signal, { type: 'label' }>,
  { facts }: Report,
  reporter: Reporter,
  time: string,
  unique = uniqueName(),
): AhpEvent {
  return {
    ...envelope(reporter, eventId(reporter, 'label', unique), time),
    type: 'config.change.after',
    change: {
      source: 'agent',
      scope: 'session',
      settings: [lifecycle ?? 'labels'],
      summary: 'The agent labelled the session.',
    },
    extensions: { [SESSION_EXTENSION]: facts, [CAPTURE_EXTENSION]: { lifecycle, spawnCall } },
  };
}

export function linkEvent(link: SubagentLink, reporter: Reporter, time: string, unique: string): AhpEvent {
  const { session } = reporter;
  // A parent that reports the link does not know the child's folder, which may be a worktree.
  const cwd = session.agent?.id === link.child.id ? session.cwd : undefined;
  const child = { ...reporter, session: { ...session, agent: link.child, cwd } };
  const facts: SessionExtension = {
    title: link.title,
    edge: 'task_spawn',
    parent: { id: session.id, agent: link.parentAgent },
  };
  return {
    ...envelope(child, eventId(child, 'agent', link.child.id, 'link', link.call ?? ''), time),
    type: 'turn.start',
    parentEventId: link.call === undefined ? undefined : callEventId(reporter, link.call),
    turn: turnOf(reporter, unique),
    trigger: 'external',
    items: [],
    extensions: { [SESSION_EXTENSION]: facts },
  };
}

/** If the agent gave no turn id we make one up, so that two identical reports, such as two resumes, stay two events. */
function turnOf(reporter: Reporter, unique: string): Ref {
  return reporter.turn === undefined ? { id: unique, synthesized: true } : { id: reporter.turn };
}

function userMessage(turn: Ref, text: string): Message {
  const ref = { id: `${turn.id}/prompt`, synthesized: true };
  const part = {
    ...ref,
    id: `${ref.id}/text`,
    kind: 'text',
    mediaType: 'text/plain',
    selection: 'body',
  } as const;
  return { ...ref, role: 'user', parts: [{ ...part, text }] };
}
