import { checkMessage } from '../../src/protocol/check-message';
import type { EventType } from '../../src/protocol/events';
import { readMessages } from '../../src/protocol/read-stream';
import { validateStream } from '../../src/protocol/validate-stream';

export const text = (content = 'hello', id = 'p1') => ({
  id,
  kind: 'text',
  mediaType: 'text/plain',
  selection: 'body',
  text: content,
});
export const message = (role = 'user') => ({ id: 'm1', role, parts: [text()] });
export const manifest = {
  events: [
    { event: 'file.changed', modes: ['observe'] },
    { event: 'tool.before', modes: ['observe', 'intercept'], capabilities: { effects: ['deny'] } },
  ],
  gaps: [],
  transports: ['stdio'],
  authentication: [],
  toolPaths: ['native'],
  contentCategories: ['text'],
  correlationIdentityFields: ['call.id'],
  limits: {},
  managedPolicy: { scopes: ['user'], disableable: true },
};

const session = { id: 's1' };
const turn = { id: 't1' };
const model = { id: 'small', provider: 'example' };
const attempt = { model, attempt: { id: 'a1', number: 1 } };
const execution = { status: 'executed' };
const error = { class: 'io', message: 'disk full' };
const call = { call: { id: 'c1' }, tool: { name: 'Edit', input: {}, origin: 'native' }, path: 'native' };
const finish = { turn, items: [], outcome: 'completed', continuationCount: 0 };
const config = { source: 'file', scope: 'user', settings: ['model'], summary: 'Another model' };
const task = { id: 'k1', operation: 'update', change: { status: 'done' } };
const workspace = { kind: 'cwd', change: { cwd: '/app' } };
const elicitation = { server: 'forms', mode: 'form' };

/** For each type: a valid payload, what spoils it, and where the one problem then is. */
export const EXAMPLES: Record<EventType, [valid: object, spoiler: object, pointer: string]> = {
  'session.start': [
    {
      session,
      items: [],
      trigger: 'startup',
      harness: { name: 'h', version: '1' },
      permissionMode: 'ask',
      manifest,
    },
    { trigger: 'fork' },
    '',
  ],
  'session.end': [
    { session, outcome: 'completed', reason: 'exit' },
    { counters: { turns: -1 } },
    '/counters/turns',
  ],
  'tool.before': [call, { durationMs: 3 }, '/durationMs'],
  'tool.after': [
    { ...call, items: [message('tool')], outcome: 'ok', execution },
    { outcome: 'denied' },
    '/execution/status',
  ],
  'turn.start': [
    { turn, items: [message()], trigger: 'user' },
    { turn: { id: 't1', index: 1 } },
    '/turn/index',
  ],
  'turn.finish.before': [finish, { continuationCount: 0.5 }, '/continuationCount'],
  'turn.end': [finish, { error }, '/error'],
  'turn.progress': [{ turn, item: { id: 'm1' }, delta: message(), final: false }, { delta: 'hi' }, '/delta'],
  'model.request.before': [{ ...attempt, items: [], params: {} }, { latencyMs: 1 }, '/latencyMs'],
  'model.response.after': [
    { ...attempt, items: [], execution, finishReason: 'stop' },
    { execution: { status: 'skipped', reason: 'policy' } },
    '/execution/reason',
  ],
  'model.error': [{ ...attempt, execution, error }, { attempt: { id: 'a1', number: 0 } }, '/attempt/number'],
  'model.switch.before': [
    { current: model, proposed: model, reason: 'cost' },
    { pricing: { currency: 'eur' } },
    '/pricing/currency',
  ],
  'model.switch.after': [
    { previous: model, current: model, reason: 'cost' },
    { proposed: model },
    '/proposed',
  ],
  'tool.permission.request': [
    { ...call, suggestions: [], sandboxBypass: false },
    { decision: 'allow' },
    '/decision',
  ],
  'tool.permission.resolved': [
    { ...call, decision: 'deny', decidedBy: 'user' },
    { decision: 'ask' },
    '/decision',
  ],
  'tool.progress': [
    { ...call, partialOutput: message('tool'), backgrounded: true },
    { batch: { id: 'b', callIds: ['c1', 'c1'] } },
    '/batch/callIds',
  ],
  'tool.batch.after': [
    { batch: { id: 'b' }, calls: [{ ...call, outcome: 'ok', execution }] },
    { calls: [] },
    '/calls',
  ],
  'context.compact.before': [
    { items: [], trigger: 'auto' },
    { tokenCounts: { after: 5 } },
    '/tokenCounts/after',
  ],
  'context.compact.after': [
    { summary: [text()], removed: [{ id: 'm1' }], execution },
    { summary: text() },
    '/summary',
  ],
  'config.change.before': [
    { change: config },
    { change: { ...config, mcpServers: [] } },
    '/change/mcpServers',
  ],
  'config.change.after': [
    { change: { ...config, mcpServers: [] } },
    { change: { ...config, summary: '' } },
    '/change/summary',
  ],
  'user.attention': [
    { attention: { kind: 'idle', message: [text()], title: [] } },
    { attention: undefined },
    '',
  ],
  'user.elicitation.request': [
    { elicitation },
    { elicitation: { ...elicitation, action: 'accept' } },
    '/elicitation/action',
  ],
  'user.elicitation.result': [
    { elicitation: { ...elicitation, action: 'accept' } },
    { elicitation },
    '/elicitation',
  ],
  'user.message.inbound': [
    { message: { channel: 'chat', sender: 'u', messages: [message()] } },
    { message: { channel: 'chat', messages: [] } },
    '/message',
  ],
  'user.message.outbound': [
    { message: { channel: 'chat', messages: [message('assistant')] } },
    { message: { channel: 'chat', messages: [message()] } },
    '/message/messages/0/role',
  ],
  'hook.failure': [
    { parentEventId: 'e0', failure: { backendId: 'a.b', reason: 'timeout', policy: 'fail-open' } },
    { parentEventId: undefined },
    '',
  ],
  'task.change.before': [{ task }, { task: [task] }, '/task'],
  'task.change.after': [{ task }, { task: { ...task, status: 'done' } }, '/task/status'],
  'workspace.change.before': [{ workspace }, { workspace: { kind: 'cwd', change: {} } }, '/workspace/change'],
  'workspace.change.after': [
    { workspace },
    { workspace: { kind: 'roots', change: { workspaceRoots: ['__proto__', '__proto__'] } } },
    '/workspace/change/workspaceRoots',
  ],
  'file.changed': [
    { changes: [{ path: 'a.txt', operation: 'update', agentCaused: true }] },
    { changes: [] },
    '/changes',
  ],
};

export const TYPES = Object.keys(EXAMPLES) as EventType[];

export function event(type: EventType, members = {}) {
  return {
    id: 'e1',
    source: 'urn:example:agent',
    type,
    time: '2026-01-31T09:30:00Z',
    ...EXAMPLES[type][0],
    ...members,
  };
}

export function fileChanged(entry = {}, members = {}) {
  return event('file.changed', {
    changes: [{ path: 'a.txt', operation: 'update', agentCaused: true, ...entry }],
    ...members,
  });
}

export function observe(observed: object) {
  return { jsonrpc: '2.0', method: 'hooks/observe', params: { protocolVersion: 'draft', event: observed } };
}

export function intercept(intercepted: object, capabilities: object = { effects: [] }) {
  return {
    jsonrpc: '2.0',
    id: 'e1',
    method: 'hooks/intercept',
    params: { protocolVersion: 'draft', event: intercepted, capabilities },
  };
}

export function check(value: unknown) {
  return checkMessage(typeof value === 'string' ? value : JSON.stringify(value));
}

export function problemsIn(value: unknown) {
  const verdict = check(value);
  return verdict.kind === 'invalid' ? verdict.problems : [];
}

export const rulesOf = (value: unknown) => problemsIn(value).map(({ rule }) => rule);
export const sentencesOf = (value: unknown) => problemsIn(value).map((problem) => problem.message);

export async function read(chunks: Iterable<Uint8Array>) {
  const messages = [];
  for await (const batch of readMessages(chunks)) messages.push(...batch);
  return messages;
}

export async function validate(input: string, options = {}) {
  const problems = [];
  for await (const batch of validateStream([Buffer.from(input)], options)) problems.push(...batch.problems);
  return problems;
}
