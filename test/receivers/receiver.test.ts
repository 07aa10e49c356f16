import assert from 'node:assert/strict';
import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries } from '../../src/inbox/inbox';
import { listRejected } from '../../src/ledger/rejected';
import { MOST_REJECTED } from '../../src/protocol/limits';
import { readOneMessage } from '../../src/protocol/read-stream';
import { MAX_BACKLOG_BYTES } from '../../src/receivers/backlog';
import { essentialsOf } from '../../src/receivers/essentials';
import { Receiver } from '../../src/receivers/receiver';
import { readHookFaults } from '../../src/store/hook-log';
import { declare, Events, Story } from '../ledger/story';
import { check, event, fileChanged, intercept, observe, problemsIn, TYPES } from '../protocol/examples';
import { sandbox } from '../support/sandbox';
import { inboxText, listening } from './sending';

const one = (message) => [readOneMessage(Buffer.from(JSON.stringify(message)))];

describe('what waits in the inbox', () => {
  it('is a valid event of every type, whose only text is the prompt', () => {
    for (const type of TYPES) {
      const sent = event(type, { native: 'hello', extensions: { 'com.example.raw': 'hello' } });
      for (const isBare of [true, false]) {
        const line = essentialsOf(check(sent).event, isBare);
        assert.deepEqual(problemsIn(line), [], type);
        assert.equal(line.split('hello').length - 1, type === 'turn.start' ? 1 : 0, type);
        assert.doesNotMatch(line, /disk full/);
      }
    }
  });

  it("gives the ledger what the whole events would, without a tool's other arguments", async () => {
    const e = new Events();
    const names = ['command', 'cmd', 'prompt', 'path', 'file_path', 'filePath', 'description'];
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

  it('is not a file per streamed token, and still every event in its order', () => {
    const { store } = sandbox();
    const receiver = new Receiver(store);
    const ids = Array.from({ length: 1500 }, (_, index) => `e${index}`);
    const send = (id) => receiver.take(one(event(id === 'e50' ? 'turn.end' : 'turn.progress', { id })));
    send('e0');
    assert.equal(listEntries(store).length, 1, 'the first sign of a turn does not wait');
    ids.slice(1).forEach(send);
    receiver.close();
    assert.equal(listEntries(store).length, 4);
    assert.deepEqual(inboxText(store).match(/(?<=^\{"id":")e\d+/gm), ids);
  });

  it('includes at once a progress event that says something of a session', () => {
    const { store } = sandbox();
    const receiver = new Receiver(store);
    for (const members of [{}, { session: { id: 'new' } }, declare({ title: 'Named' })]) {
      receiver.take(one(event('turn.progress', members)));
    }
    assert.equal(listEntries(store).length, 3);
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
      (await post(fileChanged())).status,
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
