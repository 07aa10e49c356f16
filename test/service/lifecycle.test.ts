import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliver } from '../../src/inbox/inbox';
import { eraseSession } from '../../src/ledger/lifecycle';
import { resolveSession } from '../../src/ledger/session-queries';
import { storeSize } from '../../src/store/leftovers';
import { updateSettings } from '../../src/store/settings';
import { at, capture, declare, lines, spawnedBy, Story } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';
import { packedContents, storeFilesHolding } from '../support/store-search';

const DAY = 86_400_000;
const noise = (bytes) => randomBytes(bytes / 2).toString('hex');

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
  ];

  beforeEach(async () => {
    s = new Story();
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
    assert.deepEqual(s.context.ledger.all('PRAGMA foreign_key_check'), []);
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
    assert.equal(Buffer.from(s.api.snapshot(own.afterKey).bytes).toString(), 'two\n');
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
    const bytes = (content) => ({ kind: 'bytes', base64: btoa(content) });
    const saw = (who, call, since, time) =>
      s.edit(who, '/work/nested', null, undefined, {
        time: at(time),
        ...capture({
          change: {
            claim: 'observed',
            call,
            since: at(since),
            before: { kind: 'absent' },
            after: bytes('nested bytes'),
          },
        }),
      });
    const shell = (time) => ({ time: at(time), ...capture({ call: { kind: 'shell', folders: ['/work'] } }) });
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
      s.api.files('a').files[1].origins.map(({ title }) => title),
      ['Deleted session'],
    );
  });

  it('says first what will go, and on the command line goes ahead only with --yes', () => {
    const refused = runCli(s.box, ['delete', 'kid']);
    assert.equal(refused.code, 1);
    assert.match(
      refused.stderr,
      /this session and its 1 descendant: 2 prompts, 1 call, .* 2 changes to 2 files[^]*--yes/,
    );
    assert.equal(cliJson(s.box, ['sessions']).length, 3);
    assert.equal(runCli(s.box, ['delete', '--yes', 'kid']).code, 0);
    assert.equal(cliJson(s.box, ['sessions']).length, 1);
    assertErased();
  });
});

describe('deleting a root', () => {
  it('takes the whole lineage, and leaves no label pointing at it', async () => {
    const s = new Story();
    await s.import(
      s.subagent('a', 'a/early'),
      s.edit('a', 'x', '1', '2'),
      s.subagent('a', 'a/kid'),
      s.fork('b', 'a'),
      s.edit('b', 'x', '2', '3'),
    );
    await s.api.delete('a');
    assert.deepEqual(s.lineage(), ['b root, full', 'early root, full']);
    assert.equal(s.show('b', '/work/x', 'before'), '2');
    assert.deepEqual(
      [s.context.ledger.all('PRAGMA foreign_key_check'), packedContents(s.box.store).length],
      [[], 2],
    );
  });

  it('works on a lineage deeper than any stack', async () => {
    const s = new Story();
    await s.import(
      s.start('0'),
      Array.from({ length: 1100 }, (_, depth) => s.start(`${depth + 1}`, spawnedBy(`${depth}`))),
    );
    await s.api.delete('0');
    assert.deepEqual(s.lineage(), []);
  });
});

describe('archive, pin and rename on the command line', () => {
  it('are reversible, and a title of your own outlasts the agent’s', async () => {
    const s = new Story();
    await s.import(s.start('a'), s.subagent('a', 'a/kid'), s.subagent('a/kid', 'a/grandkid'));
    const run = (...args) => runCli(s.box, args).stdout;
    const active = () => cliJson(s.box, ['lineage', 'a']).map(({ nativeId }) => nativeId);
    run('archive', 'kid');
    assert.match(run('unarchive', 'grandkid'), /stays hidden/);
    assert.deepEqual([active(), s.session('grandkid').archived], [['a'], true]);
    run('unarchive', 'kid');
    assert.deepEqual(active(), ['a', 'kid', 'grandkid']);
    run('pin', 'kid');
    run('rename', 'a', 'Mine');
    runCli(s.box, ['import', '-'], { input: lines([s.prompt('a', 'x', declare({ title: 'Theirs' }))]) });
    assert.partialDeepStrictEqual(s.session('a'), { title: 'Mine', pinned: true });
  });
});

describe('retention', () => {
  let s: Story;
  const reason = (session) => s.api.files(session).files[0].after.reason;
  beforeEach(async () => {
    s = new Story();
    await s.api.sync();
    await s.import(
      ['old', 'pinned', 'new'].flatMap((id) => [s.start(id), s.edit(id, id, 'common', noise(400_000))]),
    );
    s.api.pin('pinned', true);
  });

  it('runs by itself: contents go after 30 days from the last activity, roots after 180', async () => {
    s.now += 29 * DAY;
    await s.import(s.prompt('new', 'More', { time: new Date(s.now).toISOString() }));
    await s.api.sync();
    assert.equal(reason('old'), undefined);
    s.now += 2 * DAY;
    await s.api.sync();
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, undefined]);
    assert.equal(s.show('new', '/work/new', 'before'), 'common');
    s.now += 150 * DAY;
    await s.api.sync();
    assert.deepEqual([s.lineage(), reason('pinned')], [['new root, full', 'pinned root, full'], undefined]);
    assert.equal(s.context.ledger.number('PRAGMA freelist_count'), 0);
  });

  it('takes contents above the size limit, oldest root first and no more than it must', () => {
    updateSettings(s.box.store, { keepContentsBytes: 600_000 });
    assert.partialDeepStrictEqual(s.api.prune(), { rootsDeleted: 0, rootsExpired: 1 });
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, undefined]);
  });

  it('spares an old stream on the day it is imported, but not from `prune`', async () => {
    s.now += 2 * 3_600_000;
    await s.import(s.edit('ancient', 'x', '1', '2', { time: '2020-01-01T00:00:00Z' }));
    await s.api.sync();
    assert.equal(s.show('ancient', '/work/x', 'after'), '2');
    assert.equal(s.api.prune().rootsDeleted, 1);
  });

  it('does not run on settings that it cannot read', async () => {
    writeFileSync(s.box.store.settings, '{"keepRootsDays": 3650,');
    s.now += 200 * DAY;
    assert.match((await s.api.sync()).warnings.join(), /settings cannot be used/);
    assert.equal(s.lineage().length, 3);
  });

  it("gives disk back after a killed writer and a deleted root, and keeps other roots' contents", async () => {
    s.api.prune();
    const before = storeSize(s.box.store);
    mkdirSync(s.box.store.inbox);
    // No process has the largest possible id plus one.
    writeFileSync(join(s.box.store.inbox, '1-a.hook.v1.jsonl.4194305-x.tmp'), 'half');
    await s.api.delete('old');
    assert.ok(s.api.prune().bytesAfter < before - 200_000);
    assert.deepEqual(
      [readdirSync(s.box.store.inbox), s.show('new', '/work/new', 'after').length],
      [[], 400_000],
    );
  });
});
