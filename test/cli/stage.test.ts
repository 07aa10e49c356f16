import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { BASE } from '../changes/fate/checkout';
import { Committer, twoSessions } from '../changes/stage/committer';
import { built } from '../support/repository';
import { onPosix } from '../support/skipping';
import { hasTerminal } from '../support/terminal';

const lastMessage = (c) => c.run('git log -1 --format=%B').trim();

function start(c, args, env = {}) {
  const child = spawn(process.execPath, [built('cli.js'), ...args], {
    cwd: c.project,
    env: { ...c.hooks.childEnv, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return { child, ended: once(child, 'close').then(([code]) => ({ code, output })) };
}

async function until(holds) {
  while (!holds()) await setTimeout(20);
}

onPosix('stage and commit on the command line', () => {
  it('show the plan, and write only without --dry-run', async () => {
    const c = await twoSessions();
    assert.equal(c.cli(['stage', '--dry-run', 'a']).stdout, 'modified  f  +1 -0\nWould stage 1 file.\n');
    assert.equal(c.words(''), BASE);
    assert.equal(c.cli(['stage', 'a', 'f']).code, 0);
    assert.equal(c.words(''), `alpha ${BASE}`);
    const { code, stdout } = c.cli(['commit', 'b', '-m', '$(touch x) `y`', '-m', '# More']);
    assert.deepEqual(
      [code, stdout],
      [0, `modified  f  +1 -0\nCommitted 1 file as ${c.head().slice(0, 7)}.\n`],
    );
    assert.deepEqual(
      [lastMessage(c), c.words(), c.short()],
      ['$(touch x) `y`\n\n# More', `${BASE} beta`, ['M  f']],
    );
    assert.deepEqual([c.cli(['commit', 'b']).code, c.cli(['stage', 'b']).code], [1, 0]);
  });

  it('exit with 1 and name the session that is needed', async () => {
    const c = new Committer();
    await c.write('a', `A1 A2 ${BASE} A3`);
    await c.write('b', `A1 B ${BASE} A3`);
    const { code, stdout } = c.cli(['commit', 'a']);
    assert.deepEqual([code, c.words()], [1, `${BASE} A3`]);
    assert.equal(c.cli(['commit', 'a', ...stdout.match(/--with \w+/)[0].split(' ')]).code, 0);
    assert.deepEqual(c.short(), []);
  });

  it("take the session's title as the message, and open git's editor on it in a terminal", async function () {
    const c = new Committer();
    await c.prompt('a', 'p1', 'Add a line');
    await c.write('a', `A ${BASE}`);
    c.cli(['commit', 'a']);
    assert.equal(lastMessage(c), 'Add a line');
    if (!hasTerminal) this.skip();
    await c.write('a', `A ${BASE} A2`);
    const env = { ...c.hooks.childEnv, GIT_EDITOR: 'sed -i s/a.line/another/' };
    const command = `"${process.execPath}" "${built('cli.js')}" commit a`;
    assert.equal(spawnSync('script', ['-qec', command, '/dev/null'], { cwd: c.project, env }).status, 0);
    assert.equal(lastMessage(c), 'Add another');
  });

  for (const code of [0, 1]) {
    it(`say how to get back what a hook dropped before it exited with ${code}`, async () => {
      const c = await twoSessions();
      const before = c.onDisk('f');
      c.gitHook('pre-commit', `git checkout -- .; exit ${code}`);
      const result = c.cli(['commit', 'a']);
      const [, command] = /taken out of f .* run: (git show \w+)/.exec(result.stderr);
      assert.deepEqual([result.code, c.run(command)], [1, before]);
    });
  }

  it('say what a hook left out and added', async () => {
    const c = await twoSessions();
    await c.write('a', 'new', 'g');
    c.gitHook('pre-commit', 'git reset -q -- g; echo 1 > version; git add version');
    const { code, stdout } = c.cli(['commit', 'a']);
    assert.match(
      stdout,
      /^modified +f .*\nCommitted 1 file as \w+\.\nA git hook left out g\.\nA git hook added further changes of version\.\n$/,
    );
    assert.deepEqual([code, c.short()], [1, [' M f', '?? g']]);
  });

  it("show a refusing hook's output", async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'echo Too ugly; exit 1');
    const { code, stderr } = c.cli(['commit', 'a']);
    assert.equal(code, 1);
    assert.match(stderr, /^Too ugly\n.*nothing was committed/);
  });

  for (const [signal, hook, words] of [
    ['SIGINT', 'pre-commit', BASE],
    ['SIGTERM', 'pre-commit', BASE],
    ['SIGTERM', 'post-commit', `alpha ${BASE}`],
    ['SIGKILL', 'pre-commit', BASE],
  ]) {
    it(`leave no lock, and an index that fits HEAD, after ${signal} in ${hook}`, async () => {
      const c = await twoSessions();
      c.gitHook(hook, ': > .git/running; while [ -e .git/running ]; do sleep 0.05; done; exit 1');
      const { child, ended } = start(c, ['commit', 'a']);
      await until(() => existsSync(c.file('.git/running')));
      child.kill(signal);
      await ended;
      if (signal === 'SIGKILL') await until(() => c.leftovers().length === 0);
      c.run('rm .git/running');
      assert.deepEqual([c.leftovers(), c.words(), c.words('')], [[], words, words]);
    });
  }
});

onPosix('the session name self', () => {
  const inShellOf = (c, session, args) => start(c, args, { CLAUDE_CODE_SESSION_ID: session }).ended;

  it('lets two agents commit their own work at once', async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'sleep 0.5');
    const calls = [];
    for (const who of ['a', 'b'])
      calls.push(await c.begin(who, 'Bash', { command: 'agent-lineage commit self' }));
    const results = await Promise.all(
      ['a', 'b'].map((who) => inShellOf(c, who, ['commit', 'self', '-m', who])),
    );
    for (const { code, output } of results) assert.equal(code, 0, output);
    for (const { end } of calls) await end();
    const added = (who) => c.run(`git log -p --format= --grep='^${who}$'`).match(/^[-+]\w+/gm);
    assert.deepEqual([added('a'), added('b'), c.short()], [['+alpha'], ['+beta'], []]);
    assert.deepEqual([await c.fate('a'), await c.fate('b')], ['committed waiting', 'committed waiting']);
  });

  it('works in other commands, and names a file that the same command has only just written', async () => {
    const c = await twoSessions();
    await c.begin('a/helper', 'Bash', { command: 'make' });
    c.run('echo new > new');
    assert.match((await inShellOf(c, 'a', ['diff', '--pending', 'self'])).output, /^\+alpha$/m);
    assert.match((await inShellOf(c, 'a', ['commit', 'self'])).output, /left out +new +.*still running/);
  });

  it('is refused without an id, and with the id of a session that runs no command', async () => {
    const c = await twoSessions();
    const [without, stale] = [c.cli(['commit', 'self']), await inShellOf(c, 'a', ['commit', 'self'])];
    assert.match(without.stderr, /does not tell it the session's id/);
    assert.match(stale.output, /no running command of this shell's session/);
    assert.deepEqual([without.code, stale.code, c.words()], [1, 1, BASE]);
  });
});
