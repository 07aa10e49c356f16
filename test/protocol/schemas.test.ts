import assert from 'node:assert/strict';
import addFormats from 'ajv-formats';
import Ajv2020 from 'ajv/dist/2020';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EVENT_TYPES } from '../../src/protocol/generated/validators';
import {
  check,
  event,
  EXAMPLES,
  fileChanged,
  intercept,
  manifest,
  observe,
  problemsIn,
  rulesOf,
  text,
  TYPES,
} from './examples';

const folder = join(__dirname, '../../schema');
const load = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
const spoiled = (type: (typeof TYPES)[number]) => JSON.parse(JSON.stringify(event(type, EXAMPLES[type][1])));
const pointersOf = (value: unknown) => problemsIn(value).map(({ pointer }) => pointer);

describe('the event catalogue', () => {
  it('has 32 types, 19 of which can be intercepted', () => {
    assert.deepEqual([...EVENT_TYPES].sort(), [...TYPES].sort());
    assert.equal(TYPES.length, 32);
    assert.equal(TYPES.filter((type) => check(intercept(event(type))).kind === 'event').length, 19);
  });

  for (const type of TYPES) {
    it(`tells a valid ${type} from an invalid one`, () => {
      assert.deepEqual(problemsIn(observe(event(type))), []);
      assert.deepEqual(pointersOf(spoiled(type)), [EXAMPLES[type][2]]);
    });
  }

  it('accepts what later drafts add', () => {
    const later = { harness: { name: 'h', version: '2' }, session: { id: 's1', counters: { turns: 2 } } };
    for (const type of TYPES) assert.deepEqual(problemsIn(event(type, later)), []);
    const sent = observe(fileChanged());
    assert.deepEqual(problemsIn({ ...sent, params: { ...sent.params, subscriptionId: 'x' } }), []);
  });

  it('asserts formats', () => {
    for (const time of ['2026-02-30T00:00:00Z', '2026-01-31T09:30:00', '2026-01-31T09:30:00+0100']) {
      assert.deepEqual(pointersOf(fileChanged({}, { time })), ['/time']);
    }
    assert.deepEqual(pointersOf(fileChanged({}, { source: 'my agent' })), ['/source']);
    assert.deepEqual(pointersOf(fileChanged({}, { extensions: { plain: 1, 'a.b': 1 } })), [
      '/extensions/plain',
    ]);
  });

  it('wants each location of an MCP server given or named as a gap', () => {
    const through = (connection: object) => {
      const mcp = { server: { id: 's' }, toolName: 't', provenance: 'runtime', connection };
      return rulesOf(event('tool.before', { tool: { name: 't', input: {}, origin: 'mcp', mcp } }));
    };
    assert.deepEqual(through({ transport: 'sse', url: 'https://example.com' }), []);
    assert.deepEqual(through({ transport: '_pipe', addressForm: 'name', address: 'p' }), []);
    assert.deepEqual(
      through({ transport: 'stdio', command: 'x', args: [], gaps: [{ path: 'cwd', reason: 'hidden' }] }),
      [],
    );
    assert.deepEqual(through({ transport: 'stdio', command: 'x', args: [] }), ['missing-key']);
    assert.deepEqual(through({ transport: 'http', url: 'https://example.com', cwd: '/' }), ['unknown-key']);
  });

  it('narrows capabilities by event, in requests and manifests alike', () => {
    const modify = { effects: ['modify'], modify: { workspace: { replace: true, merge: false } } };
    const declared = (type: string, modes: string[]) =>
      pointersOf(
        event('session.start', {
          manifest: { ...manifest, events: [{ event: type, modes, capabilities: modify }] },
        }),
      );
    assert.deepEqual(pointersOf(intercept(event('workspace.change.before'), modify)), []);
    assert.deepEqual(pointersOf(intercept(event('tool.before'), modify)), [
      '/params/capabilities/modify/workspace',
    ]);
    assert.deepEqual(rulesOf(intercept(event('tool.before'), { effects: ['flow'] })), ['missing-key']);
    assert.deepEqual(declared('workspace.change.before', ['intercept']), []);
    assert.deepEqual(declared('workspace.change.before', ['observe']), [
      '/manifest/events/0/capabilities/effects',
    ]);
    assert.deepEqual(declared('task.change.before', ['intercept']), [
      '/manifest/events/0/capabilities/effects/0',
    ]);
    assert.deepEqual(declared('file.changed', ['intercept']), ['/manifest/events/0/event']);
  });
});

describe('content parts', () => {
  const kinds = [
    [{ kind: 'text', mediaType: 'text/plain' }, { text: '' }],
    [{ kind: 'attachment', mediaType: 'image/png' }, { body: { ref: 'r1' } }],
  ];
  const described = { size: 3, sha256: 'a'.repeat(64) };
  for (const [kind, content] of kinds) {
    const variants = [
      ['content', { selection: 'body', ...content }, described],
      ['a gap', { selection: 'body', gap: { reason: 'denied' }, ...described }, content],
      ['metadata', { selection: 'metadata', ...described }, content],
      ['nothing', { selection: 'omit' }, { gap: { reason: 'denied' } }],
    ] as const;
    for (const [name, variant, foreign] of variants) {
      it(`accepts ${JSON.stringify(kind)} with ${name}, without another variant's keys`, () => {
        const part = { id: 'p', ...kind, ...variant };
        assert.deepEqual(rulesOf(fileChanged({ after: part })), []);
        assert.deepEqual(
          new Set(rulesOf(fileChanged({ after: { ...part, ...foreign } }))),
          new Set(['forbidden-key']),
        );
      });
    }
  }

  it('keeps text and JSON out of attachments', () => {
    const typed = (mediaType: string) =>
      rulesOf(fileChanged({ after: { id: 'p', kind: 'attachment', mediaType, selection: 'omit' } }));
    for (const type of ['TEXT/html', 'application/JSON; charset=utf-8', 'application/ld+json']) {
      assert.deepEqual(typed(type), ['invalid-value']);
    }
    assert.deepEqual(typed('application/json-seq'), []);
    assert.deepEqual(rulesOf(fileChanged({ after: { ...text(), mediaType: 'text/html' } })), [
      'invalid-value',
    ]);
  });
});

describe('the published schemas, in a plain 2020-12 validator', function () {
  this.timeout(60_000);

  it('compile task-workspace-event.schema.json with no other file', () => {
    const validate = addFormats(new Ajv2020({ strictTypes: true })).compile(
      load('task-workspace-event.schema.json'),
    );
    const accepted = TYPES.filter((type) => validate(event(type)));
    assert.deepEqual(accepted, TYPES.slice(-5));
    for (const type of accepted) assert.equal(validate(spoiled(type)), false);
  });

  it('give the verdicts of the compiled validators', () => {
    const ajv = addFormats(new Ajv2020({ allowUnionTypes: true, inlineRefs: false }));
    ajv.addSchema(readdirSync(folder).map(load));
    const id = load('message.schema.json').$id;
    for (const type of TYPES) {
      for (const sent of [observe(event(type)), observe(spoiled(type)), intercept(event(type))]) {
        assert.equal(ajv.validate(id, sent), check(sent).kind === 'event', JSON.stringify(sent));
      }
    }
  });
});
