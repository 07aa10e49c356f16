// A year's work as AHP streams: sessions of 100 edits, each of one line in one of 20 files.
import { closeSync, openSync, writeSync } from 'node:fs';
import { sourcePath, sourceText } from './source-files';

const EDITS_PER_SESSION = 100;
const FILES_PER_SESSION = 20;
const EDITS_PER_TURN = 10;

const part = (id, text) => ({ id, kind: 'text', mediaType: 'text/plain', selection: 'body', text });

export function message(number: number, session, start: number, members) {
  const time = new Date(start + number).toISOString();
  const event = {
    id: `event-${session.id}-${number}`,
    source: 'urn:example:agent',
    time,
    session,
    ...members,
  };
  return JSON.stringify({
    jsonrpc: '2.0',
    method: 'hooks/observe',
    params: { protocolVersion: 'draft', event },
  });
}

export const fileChanged = (path, before, after) => ({
  type: 'file.changed',
  changes: [
    { path, operation: 'update', agentCaused: true, before: part('b', before), after: part('a', after) },
  ],
});

function withLineChanged(text: string, edit: number) {
  const lines = text.split('\n');
  lines[(edit * 7919) % (lines.length - 1)] = `  const value${edit} = compute(${edit});`;
  return lines.join('\n');
}

export interface Shape {
  cwd?: string;
  /** Of each file. 210 makes an event of 1 KB. */
  bytes?: number;
  editsPerSession?: number;
  filesPerSession?: number;
  name?: string;
}

/** Every event is a change with both contents: the most work that an event of its size can cause. */
export function* edits(count: number, shape: Shape = {}) {
  const { cwd = '/work', bytes = 210, name = 'session' } = shape;
  const { editsPerSession = EDITS_PER_SESSION, filesPerSession = FILES_PER_SESSION } = shape;
  const start = Date.now() - 3_600_000;
  const files = new Map();
  for (let number = 0; number < count; number++) {
    if (number % editsPerSession === 0) files.clear();
    const index = Math.floor(number / editsPerSession);
    const file = index * 7 + (number % filesPerSession);
    const before = files.get(file) ?? sourceText(number, bytes);
    files.set(file, withLineChanged(before, number));
    const turn = { id: `turn-${Math.floor(number / EDITS_PER_TURN)}` };
    const change = fileChanged(sourcePath(file % 10_000), before, files.get(file));
    yield message(number, { id: `${name}-${index}`, cwd }, start, { turn, ...change });
  }
}

/** A whole conversation: each turn has a prompt, three calls with their output, two changes and an answer. */
export function* conversation(count: number) {
  const start = Date.now() - 3_600_000;
  for (let number = 0; number < count; number++) {
    const session = { id: `session-${Math.floor(number / 1000)}`, cwd: '/work' };
    const [turn, step] = [{ id: `turn-${Math.floor(number / 10)}` }, number % 10];
    const said = (role, bytes) => [{ id: 'm', role, parts: [part('p', sourceText(number, bytes))] }];
    const call = {
      call: { id: `call-${turn.id}-${(step - 1) >> 1}` },
      path: 'native',
      tool: { name: 'Read', origin: 'native', input: { path: sourcePath(number % 10_000) } },
    };
    let members;
    if (step === 0) members = { type: 'turn.start', trigger: 'user', items: said('user', 500) };
    else if (step === 9)
      members = {
        type: 'turn.end',
        outcome: 'completed',
        continuationCount: 0,
        items: said('assistant', 500),
      };
    else if (step > 6) members = fileChanged(sourcePath(number % 10_000), ...sides(number));
    else if (step % 2 === 1) members = { type: 'tool.before', ...call };
    else
      members = {
        type: 'tool.after',
        ...call,
        outcome: 'ok',
        execution: { status: 'executed' },
        items: said('tool', 800),
      };
    yield message(number, session, start, { turn, ...members });
  }
}

function sides(number: number): [string, string] {
  const before = sourceText(number, 210);
  return [before, withLineChanged(before, number)];
}

export function writeLines(file: string, lines: Iterable<string>) {
  const descriptor = openSync(file, 'w');
  for (const line of lines) writeSync(descriptor, `${line}\n`);
  closeSync(descriptor);
  return file;
}
