import assert from 'node:assert/strict';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { cliJson, runCli } from '../../support/cli';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

async function authors(d, name) {
  await d.sync();
  const { changes, lines } = d.api.blame([d.file(name)], Buffer.from(d.onDisk(name), 'latin1'));
  return lines
    .map((index) => (index === null ? '-' : d.api.session(changes[index].origin.id).nativeId))
    .join(' ');
}

onPosix('blame', () => {
  it("names the session of each line, through a rename, and leaves the rest nobody's", async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.edit('a', 'f', text('1 a 3 gone'));
    put(d.file('f'), text('me 1 a 3'));
    await d.edit('b/helper', 'f', text('me 1 a 3 b'));
    await d.shell('c', 'mv f g');
    put(d.file('g'), text('me 1 a mine b', '\r\n'));
    assert.equal(await authors(d, 'g'), '- - a - helper');
    assert.equal(String(d.api.show('c', [d.file('g')], 'before')), text('me 1 a 3 b'));
    const history = d.api.fileHistory([d.file('g')]);
    assert.deepEqual(
      history.map(({ tool, status }) => `${tool} ${status}`),
      ['Bash renamed', 'Write modified', 'Write modified'],
    );
  });

  it('does not give a line to the call in which git brought it back', async () => {
    const d = new Desk({ f: text('1') });
    d.run(INIT);
    await d.edit('a', 'f', text('1 a'));
    await d.shell('b', 'git stash -q');
    await d.shell('b', 'git stash pop -q');
    assert.equal(await authors(d, 'f'), '- a');
  });

  it('gives the prompt and the call on the command line, and keeps escapes from the terminal', async () => {
    const d = new Desk({ f: text('1') });
    await d.prompt('a', 'p1', 'Add \x1b[31mred');
    await d.shell('a', "printf '\\033[2J\\n' >> f");
    const box = { ...d.hooks, env: d.hooks.childEnv };
    const { lines } = cliJson(box, ['blame', 'f']);
    assert.deepEqual(
      lines.map(({ line, prompt, tool, attribution }) => [line, prompt, tool, attribution]),
      [
        [1, null, null, null],
        [2, 'Add \x1b[31mred', 'Bash', 'observed'],
      ],
    );
    const { stdout } = runCli(box, ['blame', 'f']);
    assert.ok(stdout.includes('Bash, observed') && !stdout.includes('\x1b'), stdout);
    assert.match(runCli(box, ['blame', 'missing']).stderr, /missing cannot be read/);
  });

  it('accounts for every line of a 50,000-line file that was wholly rewritten', async () => {
    const numbered = (word) => Array.from({ length: 50_000 }, (_, line) => `${word} ${line}\n`).join('');
    const d = new Desk({ f: numbered('old') });
    await d.edit('a', 'f', numbered('new'));
    await d.sync();
    assert.deepEqual(new Set(d.api.blame([d.file('f')], Buffer.from(numbered('new'))).lines), new Set([0]));
  });
});
