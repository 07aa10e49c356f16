import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { captureOf, changesIn, put, recording } from '../recorder/recording';
import { posixOnly } from '../support/skipping';

const bytes = (text) => Buffer.from(text, 'latin1');

describe('the sides of an edit', () => {
  for (const [name, before, after] of [
    ['several CRLF lines', 'one\r\ntwo\r\nthree\r\n', 'ONE\r\nTWO\r\nthree\r\n'],
    ['line endings alone', 'one\r\ntwo\r\n', 'one\ntwo\n'],
    ['UTF-16 with a BOM', '\xff\xfea\0', '\xff\xfeb\0'],
    ['an emptied file', 'text', ''],
  ]) {
    it(`equal the disk for ${name}`, async () => {
      const r = recording();
      execFileSync('git', ['init', '-q'], { cwd: r.project, env: r.childEnv });
      execFileSync('git', ['config', 'core.autocrlf', 'true'], { cwd: r.project, env: r.childEnv });
      put(r.file('a.txt'), bytes(before));
      assert.deepEqual(changesIn(await r.edit('a.txt', (path) => put(path, bytes(after)))), [
        ['exact', before, after],
      ]);
    });
  }

  it('tell creation, no change and removal apart', async () => {
    const r = recording();
    const operations = async (act) =>
      (await r.edit('new/a.txt', act)).flatMap((e) => e.changes?.[0].operation ?? []);
    assert.deepEqual(await operations((path) => put(path, '')), ['create']);
    assert.deepEqual(await operations((path) => put(path, '')), []);
    assert.deepEqual(await operations(rmSync), ['remove']);
  });

  it('are unknown past the size limit, where a change still shows', async () => {
    const r = recording();
    put(r.store.settings, '{"maxFileBytes": 4}');
    put(r.file('big'), '1234');
    const grown = await r.edit('big', (path) => truncateSync(path, 5 * 2 ** 30));
    assert.deepEqual(changesIn(grown), [['exact', '1234', '<too-large>']]);
    assert.deepEqual(changesIn(await r.edit('big', () => {})), []);
    const [shrunk] = await r.edit('big', (path) => truncateSync(path, 5));
    assert.equal(captureOf(shrunk).change.before.fingerprint, captureOf(grown[0]).change.after.fingerprint);
    assert.notEqual(captureOf(shrunk).change.after.fingerprint, captureOf(shrunk).change.before.fingerprint);
  });

  it('are not read once the time budget is spent', async () => {
    const r = recording();
    let time = Date.now();
    r.clock.now = () => new Date((time += 3000));
    assert.deepEqual(changesIn(await r.edit('a', (path) => put(path, 'x'))), [
      ['exact', '<absent>', '<not-captured>'],
    ]);
  });

  posixOnly('carry the mode', async () => {
    const r = recording();
    put(r.file('run'), 'x');
    const { before, after } = captureOf((await r.edit('run', (path) => chmodSync(path, 0o755)))[0]).change;
    assert.deepEqual([before.mode, after.mode], ['file', 'executable']);
  });

  posixOnly('belong to the real target of a link, also one that does not exist yet', async () => {
    const r = recording();
    mkdirSync(r.file('real'));
    symlinkSync('real', r.file('folder'));
    symlinkSync('folder/deep/target', r.file('link'));
    const events = await r.edit('link', () => put(r.file('real/deep/target'), 'x'));
    assert.equal(events[0].changes[0].path, r.file('real/deep/target'));
    assert.deepEqual(changesIn(events), [['exact', '<absent>', 'x']]);
  });

  posixOnly('are never read from a FIFO, a folder or a loop of links', async () => {
    const r = recording();
    execFileSync('mkfifo', [r.file('fifo')], { env: r.childEnv });
    mkdirSync(r.file('folder'));
    symlinkSync('loop', r.file('loop'));
    for (const name of ['fifo', 'folder', 'loop']) {
      const events = await r.edit(name, (path) => (rmSync(path, { recursive: true }), put(path, 'x')));
      assert.deepEqual(changesIn(events), [['exact', '<unreadable>', 'x']]);
    }
  });
});

describe('secrets', () => {
  const KEY = '-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n';
  const EXCLUDED = [['exact', '<excluded>', '<excluded>']];

  /** Searches the whole store, with the inbox undrained, both while the call is open and after it. */
  async function editSecret(r, name, before = 'hunter2', after = 'hunter2 again') {
    const call = r.write(name, { tool_response: { originalFile: before } });
    call.tool_input.content = after;
    if (before !== null) put(r.file(name), before);
    for (const event of ['PreToolUse', 'PostToolUse']) {
      await r.raw(JSON.stringify(r.payload(event, call)));
      assert.doesNotMatch(r.storeText(), /hunter2/);
      if (event === 'PreToolUse') put(r.file(name), after);
    }
    return changesIn(r.take());
  }

  it('get a receipt and no contents when their name is a usual one', async () => {
    for (const name of ['.env', 'app/.env.local', 'id_ed25519', 'tls/Server.KEY']) {
      assert.deepEqual(await editSecret(recording(), name), EXCLUDED);
    }
  });

  it('are told by their contents, and then on both sides', async () => {
    assert.deepEqual(await editSecret(recording(), 'notes', KEY, 'hunter2'), EXCLUDED);
    assert.deepEqual(
      await editSecret(recording(), 'account.json', '{}', JSON.stringify({ key: KEY })),
      EXCLUDED,
    );
  });

  posixOnly('are told by the name of a link and by that of its target', async () => {
    const r = recording();
    symlinkSync('.env.real', r.file('plain'));
    symlinkSync('values', r.file('.env'));
    assert.deepEqual(await editSecret(r, 'plain'), EXCLUDED);
    assert.deepEqual(await editSecret(r, '.env', null), [['exact', '<absent>', '<excluded>']]);
  });

  it("follow the user's patterns, which cannot unmake a usual secret", async () => {
    const r = recording();
    put(
      r.store.settings,
      JSON.stringify({ secretPatterns: ['/config/*.yml', '*.token', '!open.token', '!.env'] }),
    );
    for (const name of ['config/db.yml', 'deep/a.token', '../outside.token', '.env']) {
      assert.deepEqual(await editSecret(r, name), EXCLUDED);
    }
    for (const name of ['open.token', 'other/config/db.yml', 'id_rsa.pub']) {
      assert.deepEqual(changesIn(await r.edit(name, (path) => put(path, 'x'))), [['exact', '<absent>', 'x']]);
    }
  });

  it('may be any file while the settings are broken', async () => {
    const r = recording();
    put(r.store.settings, '{"secretPatterns": ["a.txt",');
    assert.deepEqual(await editSecret(r, 'a.txt'), [['exact', '<withheld>', '<withheld>']]);
    assert.match(r.faults()[0], /settings\.json/);
  });
});
