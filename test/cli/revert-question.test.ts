import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { contentsOf, Desk } from '../changes/desk';
import { built } from '../support/repository';

/** util-linux's `script` gives a command a terminal. Other systems have another `script`, or none. */
const hasTerminal = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

(hasTerminal ? describe : describe.skip)('revert in a terminal', () => {
  async function answered(answer, flags = '') {
    const d = new Desk({ one: 'old', two: 'old', own: 'old' });
    await d.edit('a', 'own', 'new');
    const calls = [
      await d.begin('b', 'Bash', { command: 'make' }),
      await d.begin('a', 'Bash', { command: 'make' }),
    ];
    d.run('printf new | tee one > two');
    for (const { end } of calls) await end();
    const command = `"${process.execPath}" "${built('cli.js')}" revert ${flags} a`;
    const options = { cwd: d.project, env: d.hooks.childEnv, input: `${answer}\n`, encoding: 'utf8' };
    const { status, stdout } = spawnSync('script', ['-qec', command, '/dev/null'], options);
    const reverted = Object.entries(contentsOf(d.project)).flatMap(([name, now]) =>
      now === 'old' ? name : [],
    );
    return { status, stdout, reverted: reverted.sort() };
  }

  it('asks once for several shared files', async () => {
    const { status, stdout, reverted } = await answered('y');
    assert.match(
      stdout,
      /Revert 3 files, including 2 that another session may have changed\? \[y\/N\/skip shared]/,
    );
    assert.deepEqual([status, reverted], [0, ['one', 'own', 'two']]);
  });

  it('leaves them alone if they are skipped, and with --yes', async () => {
    for (const { status, reverted } of [await answered('s'), await answered('y', '--yes')])
      assert.deepEqual([status, reverted], [1, ['own']]);
  });

  it('writes nothing for any other answer', async () => assert.deepEqual((await answered('')).reverted, []));
});
