import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { updateSettings } from '../../src/store/settings';
import { COMMIT, INIT, NONE, repository } from '../capture/workplace';
import { onPosix } from '../support/skipping';
import { bytesInside } from '../support/waiting-entries';
import { changesIn } from './recording';

const open = (w, who, command, fields = {}) => w.begin(who, 'Bash', { command }, fields);

async function inBackground(w, who, command) {
  const { end } = await w.begin(who, 'Bash', { command, run_in_background: true });
  await end('PostToolUse', { tool_response: { backgroundTaskId: 'task' } });
}

/** A call whose command does not say what it writes. */
async function opaque(w, who, work) {
  const { end } = await open(w, who, 'npm run generate');
  w.run(work);
  await end();
}

const sharedWith = async (w, session) =>
  (await w.files(session)).files.map((file) => [
    file.attribution,
    ...file.sharedWith.map(({ title }) => title),
  ]);

onPosix('among overlapping calls', () => {
  it('a command that only reads is no candidate, while it is open and afterwards', async () => {
    const w = repository({ f: '0' });
    const { end } = await open(w, 'b', 'sleep 60; git status');
    await opaque(w, 'a', 'printf 1 > f');
    for (const next of [end, () => {}]) {
      await w.expect([['f', '0', '1']]);
      await w.expect([], 'b');
      await next();
    }
  });

  it('nor is it in the background, or when it ends first', async () => {
    const w = repository({ f: '0' });
    await inBackground(w, 'b', 'tail -f log');
    const [writer, ...readers] = [
      await open(w, 'a', 'make'),
      await open(w, 'c', 'ls'),
      await open(w, 'a', 'ls'),
    ];
    w.run('printf 1 > f');
    for (const { end } of [...readers, writer]) await end();
    await w.expect([['f', '0', '1']]);
    assert.deepEqual([await w.changes('b'), await w.changes('c')], [[], []]);
  });

  it('readers pass a change on, once, to the background command that made it', async () => {
    const w = repository({ f: '0' });
    await inBackground(w, 'b', 'npm run watch');
    const readers = [await open(w, 'a', 'sleep 5'), await open(w, 'b', 'sleep 5')];
    w.run('printf 1 > f');
    for (const { end } of readers) await end();
    assert.deepEqual([await w.changes('a'), await w.changes('b')], [[], [['f', '0', '1']]]);
  });

  const NAMING = {
    'printf 1 > d/f': [['d/f', '0', '1']],
    'cd d && perl -pi -e s/0/1/ *': [['d/f', '0', '1']],
    'printf 1 | tee d/f': [['d/f', '0', '1']],
    'cp d/f .': [['f', NONE, '0']],
    'rm -r ?': [['d/f', '0', NONE]],
    'mv d e': [
      ['d/f', '0', NONE],
      ['e/f', NONE, '0'],
    ],
  };
  for (const [command, changes] of Object.entries(NAMING)) {
    it(`\`${command}\` owns what it names, beside a test run and a server`, async () => {
      const w = repository({ 'd/f': '0' });
      await inBackground(w, 'c', 'npm run dev');
      const { end } = await open(w, 'b', 'npm test');
      await w.shell('a', command);
      for (const next of [end, () => {}]) {
        await w.expect(changes);
        assert.deepEqual([await w.changes('b'), await w.changes('c')], [[], []]);
        await next();
      }
    });
  }

  it('the other call keeps what it changed before and after', async () => {
    const w = repository({ f: '0' });
    const { end } = await open(w, 'b', 'npm run format');
    w.run('printf 1 > f');
    await w.shell('a', 'printf 2 > f');
    w.run('printf 3 > f');
    await end();
    await w.expect([['f', '1', '2']]);
    await w.expect(
      [
        ['f', '0', '1'],
        ['f', '2', '3'],
      ],
      'b',
    );
  });

  it('one named write does not explain a second change', async () => {
    const w = repository({ f: '0' });
    const { end } = await open(w, 'a', 'printf 1 > f && npm test');
    w.run('printf 1 > f');
    await opaque(w, 'b', 'printf 2 > f');
    await end();
    await w.expect([
      ['f', '0', '1'],
      ['f', '1', '2', 'shared'],
    ]);
    await w.expect([['f', '1', '2', 'shared']], 'b');
  });

  it("a server's log is its own, but not a file that it wrote before it started", async () => {
    const w = repository({ f: '0', log: '0' });
    await inBackground(w, 'b', 'touch f && npm run dev > log');
    await opaque(w, 'a', 'printf 1 | tee f log');
    await w.expect([['f', '0', '1', 'shared']]);
    assert.deepEqual(await w.changes('b'), [
      ['f', '0', '1', 'shared'],
      ['log', '0', '1'],
    ]);
  });

  for (const [name, tool, theirs, ours] of [
    ['two commands name the file', 'Bash', 'touch d/f', 'printf 1 > d/f'],
    ['a removal is named, and the file appeared', 'Bash', 'make', 'rm -rf d; make'],
    ['a folder is named, and not what lies in it', 'Bash', 'make', 'touch d; make'],
    ['the reader is PowerShell', 'PowerShell', 'ls', 'make'],
    ['the reader cannot be parsed', 'Bash', 'ls "', 'make'],
  ]) {
    it(`a change is shared if ${name}`, async () => {
      const w = repository();
      const calls = [await w.begin('b', tool, { command: theirs }), await open(w, 'a', ours)];
      w.run('mkdir d; printf 1 > d/f');
      for (const { end } of calls) await end();
      for (const session of ['a', 'b']) await w.expect([['d/f', NONE, '1', 'shared']], session);
    });
  }

  it("nothing of a command's text but its files is stored at its start", async () => {
    const w = repository({ f: '0' });
    await open(w, 'a', "T=hunter2; sed -i 's/0/hunter2/' f; echo $T > f; curl -u me:hunter2 host/hunter2");
    const stored = [w.store.calls, w.store.inbox]
      .flatMap((folder) => readdirSync(folder).map((name) => bytesInside(join(folder, name))))
      .join();
    assert.deepEqual([stored.includes(w.file('f')), stored.includes('hunter2')], [true, false]);
  });
});

onPosix('a shared change', () => {
  async function overlapping(...others) {
    const w = repository({ f: '0' });
    for (const who of ['a', 'b', 'c']) await w.hook(who, 'UserPromptSubmit', { prompt: `Task ${who}` });
    const calls = [];
    for (const who of others) calls.push(await open(w, who, 'npm test'));
    await opaque(w, 'a', 'printf 1 > f');
    for (const { end } of calls) await end();
    return w;
  }

  it('names the other sessions, until they are deleted', async () => {
    const w = await overlapping('b', 'c');
    assert.deepEqual(await sharedWith(w, 'a'), [['shared', 'Task b', 'Task c']]);
    assert.deepEqual(await sharedWith(w, 'b'), [['shared', 'Task a', 'Task c']]);
    await w.api.delete('b');
    assert.deepEqual(await sharedWith(w, 'a'), [['shared', 'Task c']]);
    await w.api.delete('c');
    assert.deepEqual(await sharedWith(w, 'a'), [['shared']]);
  });

  it("does not name another root's deleted subagent", async () => {
    const w = await overlapping('b/tester');
    assert.deepEqual(await sharedWith(w, 'a'), [['shared', 'Subagent']]);
    await w.api.delete((await w.files('a')).files[0].sharedWith[0].id);
    assert.deepEqual(await sharedWith(w, 'a'), [['shared']]);
  });
});

onPosix('a checkout that a command names', () => {
  for (const command of [
    'cd ../side && printf 1 > f',
    'printf 1 > ../side/f',
    'bash -c \'pushd ../side; perl -e "open F, q(>f); print F 1"\'',
    'git -C ../side checkout -q other -- f',
    'D=../side; printf 1 > "$D/f"',
    'printf 1 > ~/side/f',
  ]) {
    it(`is watched for \`${command}\``, async () => {
      const place = command.includes('~') ? '~/side' : '../side';
      const w = repository(
        { f: '0' },
        `git checkout -qb other; printf 1 > f; ${COMMIT}; git checkout -q main; git worktree add -q ${place}`,
      );
      await w.shell('a', command);
      const [{ path, sides }, ...more] = await w.receipts('a');
      assert.deepEqual([path, sides, more], [w.run(`cd ${place}; printf %s "$PWD/f"`), ['0', '1'], []]);
    });
  }

  it("is subject to the user's secret patterns", async () => {
    const w = repository({ 'config/live.yml': '0' }, 'git worktree add -q ../side');
    updateSettings(w.store, { secretPatterns: ['/config/*.yml'] });
    await w.shell('a', 'cd ../side; printf 1 > config/live.yml');
    await w.expect([['../side/config/live.yml', '<excluded>', '<excluded>']]);
  });

  it('is subject to them for a save during the call too', async () => {
    const w = repository({ 'config/live.yml': '0' }, 'git worktree add -q ../side');
    updateSettings(w.store, { secretPatterns: ['/config/*.yml'] });
    await open(w, 'a', 'make -C ../side');
    w.save('../side/config/live.yml', '1');
    assert.deepEqual(changesIn(w.hooks.take()), [['person', '<excluded>', '<excluded>']]);
  });

  it('may be another repository, but no folder without git, and no home folder', async () => {
    const w = repository({}, `mkdir ../plain ../other; (cd ../other; ${INIT}); cd; git init -q`);
    await w.shell('a', 'printf 1 | tee ../plain/f ../other/f ~/f; cd ~');
    await w.expect([['../other/f', NONE, '1']]);
  });

  for (const place of ['../side', 'trees/side']) {
    it(`may be a worktree that it adds at ${place}, which other calls then leave alone`, async () => {
      const w = repository({ f: '0' });
      const { end } = await open(w, 'b', 'npm test');
      await w.shell('a', `git worktree add -q -b side ${place} && cd ${place} && echo 'printf 1 > f' | sh`);
      await end();
      await w.expect([[`${place}/f`, '0', '1']]);
      await w.expect([], 'b');
    });

    it(`is the only other worktree watched, so an agent in ${place} shares nothing`, async () => {
      const w = repository({ f: '0' }, `git worktree add -q ${place}`);
      await inBackground(w, 'c', 'npm run dev');
      const calls = [await open(w, 'a', 'make'), await open(w, 'b', 'make', { cwd: w.file(place) })];
      w.run(`printf a > f; printf b > ${place}/f`);
      for (const { end } of calls) await end();
      await w.expect([['f', '0', 'a', 'shared']]);
      await w.expect([[`${place}/f`, '0', 'b']], 'b');
    });
  }
});
