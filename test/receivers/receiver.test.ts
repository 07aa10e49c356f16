import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listRejected } from '../../src/ledger/record/rejected';
import { COMMAND_ARGUMENTS, DETAIL_ARGUMENTS } from '../../src/protocol/kept-arguments';
import { MOST_REJECTED } from '../../src/protocol/limits';
import { readOneMessage } from '../../src/protocol/read-stream';
import { MAX_BACKLOG_BYTES } from '../../src/receivers/backlog';
import { essentialJsonOf } from '../../src/receivers/essentials';
import { MAX_HISTORY_BYTES, Receiver } from '../../src/receivers/receiver';
import { readHookFaults } from '../../src/store/hook-log';
import { listEntries } from '../../src/store/inbox';
import { saveUpload } from '../../src/store/uploads';
import { declare, Events, Story } from '../ledger/story';
import { check, event, fileChanged, intercept, observe, problemsIn, TYPES } from '../protocol/examples';
import { runCli } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { inboxText, listening } from './sending';

const one = (message) => [readOneMessage(Buffer.from(JSON.stringify(message)))];

describe('what waits in the inbox', () => {
  it('is a valid event of every type, whose only text is the prompt', () => {
    for (const type of TYPES) {
      const sent = event(type, { native: 'hello', extensions: { 'com.example.raw': 'hello' } });
      for (const isBare of [true, false]) {
        const line = essentialJsonOf(check(sent).event, isBare);
        assert.deepEqual(problemsIn(line), [], type);
        assert.equal(line.split('hello').length - 1, type === 'turn.start' ? 1 : 0, type);
        assert.doesNotMatch(line, /disk full/);
      }
    }
  });

  it("gives the ledger what the whole events would, without a tool's other arguments", async () => {
    const e = new Events();
    const names = [...COMMAND_ARGUMENTS, ...DETAIL_ARGUMENTS];
    const events = [
      e.start('a', declare({ title: 'Named' })),
      e.prompt('a', 'Fix it'),
      ...e.subagent('a', 'a/kid'),
      ...names.map((name) => e.result('a', name, 'Tool', { [name]: `the ${name}`, content: 'SECRET' })),
    ];
    const [whole, received] = [new Story(), new Story()];
    await whole.import(events);
    new Receiver(received.box.store).take(events.flatMap(one));
    assert.doesNotMatch(inboxText(received.box.store), /SECRET/);
    await received.api.sync();
    for (const table of ['events', 'calls', 'turns']) {
      const rows = ({ context }) => context.ledger.all(`SELECT * FROM ${table}`);
      assert.deepEqual(rows(received), rows(whole));
    }
    assert.deepEqual([received.session('a').title, received.lineage()], ['Named', whole.lineage()]);
  });

  it('is every acknowledged event in its order, and not a file per streamed token', () => {
    const { store } = sandbox();
    const receiver = new Receiver(store);
    const ids = Array.from({ length: 150 }, (_, index) => `e${index}`);
    for (const [index, id] of ids.entries()) {
      receiver.take(one(event(id === 'e20' ? 'turn.end' : 'turn.progress', { id })));
      assert.deepEqual(inboxText(store).match(/(?<=^\{"id":")e\d+/gm), ids.slice(0, index + 1));
    }
    assert.equal(listEntries(store).length, 4);
  });

  it('does not get back progress that was drained', async () => {
    const s = new Story();
    const receiver = new Receiver(s.box.store);
    receiver.take(one(event('turn.progress', { id: 'drained' })));
    await s.api.sync();
    receiver.take(one(event('turn.progress', { id: 'next' })));
    assert.equal(JSON.parse(inboxText(s.box.store)).id, 'next');
  });

  it('does not say how an MCP server was reached', () => {
    const connection = { transport: 'http', url: 'https://example.test/?key=SECRET' };
    const mcp = { server: { id: 'm' }, toolName: 'find', provenance: 'runtime', connection };
    const sent = event('tool.before', { tool: { name: 'find', input: {}, origin: 'mcp', mcp } });
    const line = essentialJsonOf(check(sent).event, true);
    assert.deepEqual([problemsIn(line), line.includes('SECRET')], [[], false]);
  });

  it('still names each upload, so that it is erased with its session', async () => {
    const s = new Story();
    const part = () => {
      const body = { ref: saveUpload(s.box.store, Buffer.from('screenshot')) };
      return { id: 'p', kind: 'attachment', mediaType: 'image/png', selection: 'body', body };
    };
    const showing = (role) => ({ id: 'm', role, parts: [part()] });
    const sent = [
      ['tool.before', { items: [part()] }],
      ['tool.after', { items: [showing('tool')] }],
      ['tool.progress', { partialOutput: showing('tool') }],
      ['user.message.inbound', { message: { channel: 'chat', sender: 'u', messages: [showing('user')] } }],
    ].map(([type, members]) => event(type, s.event(type, 'a', members)));
    new Receiver(s.box.store).take(sent.flatMap(one));
    assert.deepEqual((await s.api.sync()).warnings, []);
    assert.equal(readdirSync(s.box.store.uploads).length, sent.length);
    assert.equal(runCli(s.box, ['delete', '--yes', 'a']).code, 0);
    assert.deepEqual(readdirSync(s.box.store.uploads), []);
  });

  it('does not turn a huge number into null, and an update into a no-op', async () => {
    const s = new Story();
    const task = { id: 'k', operation: 'update', change: { size: 'HUGE' }, prior: { size: null } };
    const sent = JSON.stringify(s.event('task.change.after', 'a', { task })).replace('"HUGE"', '1e999');
    new Receiver(s.box.store).take([readOneMessage(Buffer.from(sent))]);
    assert.deepEqual([(await s.api.sync()).warnings, s.lineage()], [[], ['a root, legacy']]);
  });

  it('has only the newest refusals, each cut short', async () => {
    const s = new Story();
    const receiver = new Receiver(s.box.store);
    for (let count = 0; count < MOST_REJECTED + 5; count++) receiver.take(one({ count }));
    receiver.take(one(fileChanged({}, { native: 'x'.repeat(2 ** 20), time: 'now' })));
    assert.equal(listEntries(s.box.store).length, MOST_REJECTED);
    assert.ok(inboxText(s.box.store).length < 2 ** 19);
    await s.api.sync();
    const rejected = listRejected(s.context.ledger);
    assert.deepEqual([rejected[0].problems[0].pointer, rejected.at(-1).text], ['/time', '{"count":6}']);
  });

  it('stops growing at its bound, and is open again as soon as it is drained', async () => {
    const { store } = sandbox();
    let now = Date.now();
    const { post, upload } = await listening(store, { now: () => now });
    const [events, uploads] = [store.inbox, store.uploads].map((folder) => {
      mkdirSync(folder);
      const sparse = join(folder, '0');
      writeFileSync(sparse, '');
      truncateSync(sparse, MAX_BACKLOG_BYTES - 1);
      return sparse;
    });
    const statuses = async () => [
      (await post(fileChanged({}, { id: 'e0' }))).status,
      (await upload(Buffer.from('x'))).status,
    ];
    assert.deepEqual(await statuses(), [204, 201]);
    now += 60_000;
    assert.deepEqual(await statuses(), [503, 503]);
    assert.equal((await post(intercept(event('tool.before')))).json.error.code, -32003);
    assert.equal(new Receiver(store, { now: () => now }).take(one(observe(fileChanged()))), 'full');
    assert.match(readHookFaults(store)[0].message, /limit of 1 GiB/);
    assert.equal(listEntries(store).length, 1);
    [events, uploads].forEach((file) => rmSync(file));
    assert.deepEqual(await statuses(), [204, 201]);
  });
});

describe("a receiver's history", () => {
  it('starts afresh past its bound', () => {
    const receiver = new Receiver(sandbox().store);
    const kindOf = (type, id) => receiver.judge(one(event(type, { id }))[0]).kind;
    assert.deepEqual([kindOf('turn.start', 'e1'), kindOf('turn.end', 'e1')], ['event', 'invalid']);
    kindOf('turn.start', 'x'.repeat(MAX_HISTORY_BYTES));
    assert.equal(kindOf('turn.end', 'e1'), 'event');
  });

  it('never keeps from the ledger an event that the ledger accepts', async () => {
    const s = new Story();
    const poor = s.edit('a', 'x', undefined, undefined);
    await s.import(poor);
    const { post } = await listening(s.box.store);
    await post({ ...s.end('a'), id: poor.id });
    await post(s.edit('a', 'x', '1', '2', { id: poor.id }));
    await s.api.sync();
    assert.deepEqual(s.files('a'), ['modified /work/x +1 -1 exact']);
  });
});
