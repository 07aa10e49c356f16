import Sqlite from 'better-sqlite3';
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { resolveSession } from '../../../src/ledger/query/sessions';
import { eraseSession } from '../../../src/ledger/record/lifecycle';
import { openService } from '../../../src/service/service';
import { deliver } from '../../../src/store/inbox';
import { saveUpload } from '../../../src/store/uploads';
import { put, recording } from '../../recorder/recording';
import { cliJson, runCli } from '../../support/cli';
import { packedContents, storeFilesHolding } from '../../support/store-search';
import { noise, shell, sighting } from '../contract/events';
import { danglingReferences } from '../contract/integrity';
import { at, declare, spawnedBy, Story } from '../story';

describe('deleting a child', () => {
  let s: Story;
  let events;
  let packed;
  const PRIVATE = [
    'private prompt',
    'private command',
    'private bytes',
    'private task',
    'private mistake',
    'private late',
    'private upload',
    'private output',
  ];

  beforeEach(async () => {
    s = new Story();
    const uploaded = (words) => ({
      id: 'part',
      kind: 'attachment',
      mediaType: 'image/png',
      selection: 'body',
      body: { ref: saveUpload(s.box.store, Buffer.from(words)) },
    });
    const picture = {
      path: 'with-picture',
      operation: 'create',
      agentCaused: true,
      after: uploaded('private upload'),
    };
    const output = [{ id: 'output', role: 'tool', parts: [uploaded('private output')] }];
    events = [
      s.start('a'),
      s.edit('a', 'shared', 'one\n', 'two\n'),
      ...s.subagent('a', 'a/kid', 'A private prompt'),
      s.call('a/kid', 'c', 'Bash', { command: 'echo private command' }),
      s.edit('a/kid', 'shared', 'two\n', 'private bytes\n'),
      s.event('task.change.after', 'a/kid', {
        task: { id: '1', operation: 'create', change: { subject: 'private task' } },
      }),
      s.start(
        'grandkid',
        declare({ title: 'Reviewer', edge: 'session_spawn', parent: { id: 'a', agent: 'kid' } }),
      ),
      s.edit('grandkid', 'big', null, `private bytes ${noise(40_000)}`),
    ];
    await s.import(events.slice(0, 2));
    const parents = packedContents(s.box.store);
    await s.hook(events);
    await s.import(
      s.event('file.changed', 'a/kid', { changes: [picture] }),
      s.result('a/kid', 'c', 'Bash', {}, { items: output }),
    );
    packed = packedContents(s.box.store).filter((data) => !parents.some((kept) => kept.equals(data)));
    deliver(s.box.store, 'received', [
      JSON.stringify(s.prompt('a/kid', 'private mistake', { time: 'never' })),
    ]);
    await s.api.sync();
    deliver(s.box.store, 'received', [JSON.stringify(s.prompt('a/kid', 'private late'))]);
  });

  const assertErased = () => {
    for (const words of PRIVATE) assert.deepEqual(storeFilesHolding(s.box.store, words), [], words);
    const database = Buffer.concat(['', '-wal'].map((suffix) => readFileSync(s.box.store.ledger + suffix)));
    assert.deepEqual(
      packed.filter((data) => database.includes(data.subarray(0, 16))),
      [],
    );
  };

  it('leaves its prompts, commands, contents and tasks in no file of the store', async () => {
    for (const words of PRIVATE) assert.notDeepEqual(storeFilesHolding(s.box.store, words), [], words);
    assert.deepEqual(await s.api.delete('kid'), []);
    assertErased();
    assert.deepEqual(danglingReferences(s.context.ledger), []);
  });

  it('does the same while another window holds the ledger open, and that window sees it', async () => {
    const window = openService(s.box.store, () => s.now);
    try {
      assert.equal(window.files('a').files[0].after.kind, 'bytes');
      assert.deepEqual(await s.api.delete('kid'), []);
      assertErased();
      assert.deepEqual(window.files('a').files[0].after, { kind: 'unknown', reason: 'deleted' });
    } finally {
      window.close();
    }
  });

  it('says so when a reader holds the old pages, and finishes once it has let go', async () => {
    const reader = new Sqlite(s.box.store.ledger);
    try {
      reader.exec('BEGIN; SELECT * FROM sessions');
      assert.match((await s.api.delete('kid')).join(), /not yet erased/);
      const walSize = () => statSync(`${s.box.store.ledger}-wal`).size;
      const before = walSize();
      assert.match((await s.api.sync()).warnings.join(), /not yet erased/);
      assert.equal(walSize(), before);
      reader.exec('COMMIT');
      assert.deepEqual((await s.api.sync()).warnings, []);
      assertErased();
    } finally {
      reader.close();
    }
  });

  it('finishes erasing at the next start if it was cut short', async () => {
    const { ledger } = s.context;
    ledger.write(() => eraseSession(ledger, resolveSession(ledger, 'kid'), s.now));
    s.reopen();
    await s.api.sync();
    assertErased();
  });

  it('keeps its receipts under the root, with an origin of four fields that leads nowhere', async () => {
    const [kid, grandkid] = ['kid', 'grandkid'].map((id) => s.session(id).id);
    await s.api.delete('kid');
    const deletedAt = new Date(s.now).toISOString();
    const [big, shared] = s.api.files('a').files;
    assert.deepEqual(big.origins, [{ id: grandkid, title: 'Reviewer', edge: 'session_spawn', deletedAt }]);
    assert.deepEqual(shared.origins[1], { id: kid, title: 'Deleted session', edge: 'task_spawn', deletedAt });
    assert.deepEqual(
      [big.status, big.after, s.lineage()],
      ['added', { kind: 'unknown', reason: 'deleted' }, ['a root, full']],
    );
    assert.throws(() => s.api.lineage(kid), /was deleted/);
    const [own] = s.api.changes('a', shared);
    assert.equal(Buffer.from(s.api.fileState(own.afterKey).bytes).toString(), 'two\n');
  });

  it('drops its old events when they come again, and takes later work for a legacy session', async () => {
    const id = s.session('kid').id;
    await s.api.delete('kid');
    await s.import(events, s.result('a', 'spawn-a/kid', 'Agent', { prompt: 'A private prompt' }));
    assertErased();
    await s.import(s.prompt('a/kid', 'Again', { time: at(7200), ...spawnedBy('a', 'task_spawn') }));
    assert.deepEqual(s.lineage(), ['a root, full', 'kid root, legacy']);
    assert.notEqual(s.session('kid').id, id);
  });

  it("takes the bytes that its parent's shell call saw of it, and the command that started it", async () => {
    const saw = (who, call, since, time) => sighting(s, who, call, [since, time], 'nested bytes');
    await s.hook(
      s.call('a', 'run', 'Bash', {}, shell(100)),
      s.start('nested', { time: at(101), ...spawnedBy('a') }),
      saw('nested', 'x', 102, 103),
    );
    await s.hook(
      saw('a', 'run', 100, 104),
      s.result('a', 'run', 'Bash', { command: 'agent -p "nested prompt"' }, shell(104)),
    );
    await s.api.delete('nested');
    for (const words of ['nested bytes', 'nested prompt'])
      assert.deepEqual(storeFilesHolding(s.box.store, words), []);
    assert.deepEqual(
      s.api
        .files('a')
        .files.find(({ path }) => path === '/work/seen')
        .origins.map(({ title }) => title),
      ['Deleted session'],
    );
  });

  it('says first what will go, and on the command line goes ahead only with --yes', () => {
    const refused = runCli(s.box, ['delete', 'kid']);
    assert.deepEqual([refused.code, refused.stdout], [1, '']);
    assert.match(
      refused.stderr,
      /this session and 1 other session that it started: 2 prompts, 1 call, .* 3 changes to 3 files[^]*--yes/,
    );
    assert.equal(cliJson(s.box, ['sessions']).length, 3);
    assert.equal(runCli(s.box, ['delete', '--yes', 'kid']).code, 0);
    assert.equal(cliJson(s.box, ['sessions']).length, 1);
    assertErased();
  });
});

describe('deleting a child that the hook recorded', () => {
  it('leaves nothing in its open calls, the folder snapshots, the inbox or the log', async () => {
    const r = recording();
    const send = (name, fields) => r.raw(JSON.stringify(r.payload(name, fields)));
    const kid = { agent_id: 'kid', agent_type: 'helper' };
    const bash = (id, command) => ({ ...kid, tool_name: 'Bash', tool_use_id: id, tool_input: { command } });
    await send('SessionStart', { source: 'startup' });
    await send('PreToolUse', {
      tool_name: 'Agent',
      tool_use_id: 'spawn',
      tool_input: { prompt: 'private prompt' },
    });
    await send('SubagentStart', kid);
    await send('PreToolUse', bash('first', 'private command'));
    put(r.file('notes'), 'private bytes');
    await send('PostToolUse', bash('first', 'private command'));
    await send('PreToolUse', bash('open', 'private command'));
    await send('PreToolUse', r.write('notes', kid));
    await r.raw('{"agent_id": "kid", "prompt": "private prompt');

    const places = (words) =>
      [...new Set(storeFilesHolding(r.store, words).map((name) => name.split(/[\\/]/)[0]))].sort();
    const PRIVATE = ['private prompt', 'private command', 'private bytes'];
    assert.deepEqual(PRIVATE.map(places), [['inbox'], ['inbox'], ['calls', 'inbox', 'snapshots']]);
    assert.equal(r.faults().length, 1);
    const api = openService(r.store);
    try {
      assert.deepEqual(await api.delete('kid'), []);
      assert.deepEqual(PRIVATE.map(places), [[], [], []]);
      assert.equal(api.files('s1').files[0].origins[0].title, 'Deleted session');
    } finally {
      api.close();
    }
  });
});
