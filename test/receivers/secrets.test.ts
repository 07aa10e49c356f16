/** One rule for every way in that a producer has. */
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { serveStdio } from '../../src/receivers/stdio';
import { namesIn } from '../../src/store/folder';
import { updateSettings } from '../../src/store/settings';
import { declare, lines, Story, text } from '../ledger/story';
import { HUSH, KEY, OTHER_TOKEN, TOKEN } from '../support/made-up-secrets';
import { storeFilesHolding } from '../support/store-search';
import { listening } from './sending';

const assertUnseen = (s) => assert.deepEqual(storeFilesHolding(s.box.store, HUSH), []);
const overStdio = (s, input) => serveStdio(s.box.store, [Buffer.from(input)], new PassThrough().resume());

const WAYS = {
  async import(s, events) {
    for await (const { problems } of s.api.importStream({ kind: 'text', text: lines(events) }))
      assert.deepEqual(problems, []);
  },
  stdio: (s, events) => overStdio(s, lines(events)),
  async 'stdio, with a process for each event'(s, events) {
    for (const event of events) await overStdio(s, lines([event]));
  },
  async HTTP(s, events) {
    const { post } = await listening(s.box.store);
    for (const event of events) assert.equal((await post(event)).status, 204);
  },
};

function story(cwd?) {
  const s = new Story(cwd);
  updateSettings(s.box.store, { secretPatterns: ['*.token', '/config/*.yml'] });
  return s;
}

const sidesIn = (s) =>
  s.context.ledger.column(
    "SELECT path || ' ' || before_state || ' ' || after_state FROM receipts ORDER BY id",
  );

async function uploaded(s, contents) {
  const { ref } = (await (await listening(s.box.store)).upload(Buffer.from(contents))).json;
  return {
    id: ref,
    kind: 'attachment',
    mediaType: 'application/octet-stream',
    selection: 'body',
    body: { ref },
  };
}

for (const [way, send] of Object.entries(WAYS)) {
  describe(`secrets that come by ${way}`, () => {
    /** The store is searched both before and after the inbox is drained. */
    async function record(s, ...events) {
      await send(s, events.flat());
      assertUnseen(s);
      assert.deepEqual((await s.api.sync()).warnings, []);
      assertUnseen(s);
    }

    it('are listed without either side, by name, pattern or contents', async () => {
      const s = story();
      await record(
        s,
        s.edit('a', '.env', null, HUSH),
        s.edit('a', 'file:///work/.aws/credentials', HUSH, null),
        s.edit('a', 'a.token', `${HUSH}1`, `${HUSH}2`),
        s.edit('a', 'config/db.yml', undefined, HUSH),
        s.edit('a', 'notes', KEY, HUSH),
        s.edit('a', 'sub/config/db.yml', 'a', 'b'),
        s.edit('a', '/work/config/late.yml', null, HUSH, { session: { id: 'a' } }),
        s.edit(undefined, 'config/nobody.yml', null, HUSH),
      );
      assert.deepEqual(sidesIn(s), [
        '/work/.env absent excluded',
        '/work/.aws/credentials excluded absent',
        '/work/a.token excluded excluded',
        '/work/config/db.yml excluded excluded',
        '/work/notes excluded excluded',
        '/work/sub/config/db.yml bytes bytes',
        '/work/config/late.yml absent excluded',
        'config/nobody.yml absent excluded',
      ]);
    });

    it('are known by their Windows paths', async () => {
      const s = story('c:\\app');
      const paths = ['config\\db.yml', 'C:/app/.kube/config', 'D:\\a.token'];
      await record(
        s,
        paths.map((path) => s.edit('a', path, null, HUSH)),
      );
      assert.deepEqual(
        sidesIn(s),
        ['C:\\app\\config\\db.yml', 'C:\\app\\.kube\\config', 'D:\\a.token'].map(
          (path) => `${path} absent excluded`,
        ),
      );
    });

    it('stay secrets through a move in either direction, and in a copy', async () => {
      const s = story();
      const moved = (previousPath, path) => ({
        path,
        previousPath,
        change: 'moved',
        before: text(HUSH + path),
        after: text(`${HUSH + path}!`),
      });
      const copy = { path: 'copy', change: 'created', after: text(`${HUSH}plain`) };
      await record(
        s,
        s.result(
          'a',
          'c',
          'Shell',
          { command: `echo ${HUSH}` },
          { fileChanges: [moved('.env', 'plain'), moved('draft', '.npmrc'), copy] },
        ),
      );
      assert.deepEqual(sidesIn(s), [
        '/work/.env excluded absent',
        '/work/plain absent excluded',
        '/work/draft excluded absent',
        '/work/.npmrc absent excluded',
        '/work/copy absent excluded',
      ]);
    });

    it('lose their uploads once an event names them, and a key is never saved', async () => {
      const s = story();
      const key = await uploaded(s, KEY);
      assertUnseen(s);
      const changes = [
        { path: 'a.p12', operation: 'create', agentCaused: true, after: await uploaded(s, HUSH) },
        {
          path: 'notes',
          operation: 'update',
          agentCaused: true,
          before: await uploaded(s, `${HUSH}!`),
          after: key,
        },
      ];
      await record(s, s.event('file.changed', 'a', { changes }));
      assert.deepEqual(
        [sidesIn(s), namesIn(s.box.store.uploads)],
        [['/work/a.p12 absent excluded', '/work/notes excluded excluded'], []],
      );
    });

    it('are masked in prompts, titles, commands and tasks', async () => {
      const s = story();
      const task = {
        id: 'k',
        operation: 'update',
        description: KEY,
        change: { title: TOKEN },
        prior: { title: OTHER_TOKEN },
      };
      await record(
        s,
        s.start('b', declare({ title: `Try ${TOKEN}` })),
        s.prompt('a', `${'x'.repeat(60)} ${TOKEN}`),
        s.subagent('a', 'a/kid', `Install ${KEY}`),
        s.call('a', 'c', 'Shell', { command: `login ${TOKEN}` }),
        s.event('task.change.after', 'a', { task }),
      );
      assert.deepEqual(
        [s.session('a').title, s.session('b').title],
        [`${'x'.repeat(60)} [token withheld]`, 'Try [token withheld]'],
      );
      assert.deepEqual(s.context.ledger.column('SELECT command FROM calls WHERE command NOTNULL'), [
        'login [token withheld]',
      ]);
    });

    it('take with them what was stored before they were known: a command, and a poorer view', async () => {
      const s = story();
      const input = { command: `echo ${HUSH} > .env` };
      const call = s.call('a', 'c', 'Shell', input);
      const poor = s.edit('a', 'notes', `${HUSH} without its header`, undefined);
      await send(s, [call, poor]);
      await s.api.sync();
      await send(s, [
        s.edit('a', '.env', null, HUSH, { parentEventId: call.id }),
        s.result('a', 'c', 'Shell', input),
        s.edit('a', 'notes', `${HUSH} without its header`, KEY, { id: poor.id }),
        poor,
      ]);
      if (way !== 'import') await s.api.sync();
      assertUnseen(s);
      assert.deepEqual(sidesIn(s), ['/work/notes excluded excluded', '/work/.env absent excluded']);
    });
  });
}

describe('secrets in a rejected message', () => {
  async function rejectedOf(s, input) {
    await overStdio(s, input);
    assertUnseen(s);
    await s.api.sync();
    assertUnseen(s);
    return s.api.rejected();
  }

  it('are left out, while its outline and its problem stay', async () => {
    const s = story();
    const [{ text: kept, problems }] = await rejectedOf(
      s,
      lines([s.edit('a', 'config/db.yml', null, HUSH, { time: 'now' })]),
    );
    const [{ path, after }] = JSON.parse(kept).changes;
    assert.deepEqual([path, after.text, problems[0].pointer], ['config/db.yml', '[withheld]', '/time']);
  });

  it('are left out however the message is broken', async () => {
    const s = story();
    const contentsFirst = (after) =>
      JSON.stringify(
        s.event('file.changed', 'a', { changes: [{ after, operation: 'create', path: '.env' }] }),
      );
    const inputs = [
      contentsFirst(`A=${HUSH}`),
      contentsFirst(text(`${HUSH}\n`.repeat(20_000))),
      contentsFirst(text(HUSH)).replace(/"\},"operation.*/, ''),
      contentsFirst(text(HUSH)).replaceAll('"', "'"),
      contentsFirst(text(HUSH)).replace(`"${HUSH}"`, HUSH),
      JSON.stringify(s.edit('a', '.env', null, HUSH), null, 2).slice(2),
      JSON.stringify(s.edit('a', 'notes', HUSH, KEY, { time: 1 })),
      JSON.stringify(s.prompt('a', `Use\n${TOKEN}`, { trigger: TOKEN, [OTHER_TOKEN]: 1 })),
      JSON.stringify(s.edit('a', 'my file.token', null, HUSH, { time: 1 })).replace('.token', '\\u002etoken'),
      KEY,
      `PASSWORD=${HUSH}`,
      `use ${TOKEN}`,
    ];
    for (const input of inputs) {
      s.api.clearRejected();
      assert.notEqual((await rejectedOf(s, `${input}\n`)).length, 0, input);
    }
  });

  it('take their uploads with them', async () => {
    const s = story();
    const changes = [{ path: 'a.p12', operation: 'made', after: await uploaded(s, HUSH) }];
    assert.equal((await rejectedOf(s, lines([s.event('file.changed', 'a', { changes })]))).length, 1);
  });

  it('do not make an update that changes nothing valid', async () => {
    const s = story();
    const event = s.edit('a', '.env', HUSH, HUSH);
    event.changes[0].after = event.changes[0].before;
    assert.equal((await rejectedOf(s, lines([event])))[0].problems[0].rule, 'no-op-file');
  });
});

describe('a receiver whose settings are broken', () => {
  it('lists each change without its contents, since any file may be a secret', async () => {
    const s = story();
    writeFileSync(s.box.store.settings, '{"secretPatterns": [');
    await overStdio(s, lines([s.edit('a', 'x', `${HUSH}1`, `${HUSH}2`)]));
    assertUnseen(s);
    await s.api.sync();
    assert.deepEqual(sidesIn(s), ['/work/x withheld withheld']);
  });
});

describe('a receiver whose settings are deleted', () => {
  it("goes on with the user's patterns", async () => {
    const s = story();
    const { post } = await listening(s.box.store);
    rmSync(s.box.store.settings);
    assert.equal((await post(s.edit('a', 'a.token', null, HUSH))).status, 204);
    assertUnseen(s);
    await s.api.sync();
    assert.deepEqual(sidesIn(s), ['/work/a.token absent excluded']);
  });
});
