import assert from 'node:assert/strict';
import { onPosix } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { Desk, text } from '../desk';

const FILES = { f: text('f1 f2 f3 f4 f5 f6'), g: text('g1 g2'), h: text('h1 h2') };
const CUT = 'head -4 f > t; mv t f';
const WOULD_BE_LOST = /it holds what .*f held, and that would not be brought back/;

onPosix('reverting a block that a call moved to another file', () => {
  async function moved(...commands) {
    const d = new Desk(FILES);
    for (const command of commands) await d.shell('a', command);
    return d;
  }
  const only = (d, ...names) => ({ paths: names.map((name) => [d.file(name)]) });

  for (const [name, command] of [
    ['g', `tail -2 f >> g; ${CUT}`],
    ['new', `(echo header; tail -2 f | sed 's/^/  /') > new; ${CUT}`],
    ['new', 'tail -2 f > new; rm f'],
  ]) {
    it(`needs its source too: ${command}`, async () => {
      const d = await moved(command);
      assert.match((await d.revert(only(d, name)))[name], WOULD_BE_LOST);
      assert.match(d.onDisk(name), /f5/);
      await d.revert();
      assert.deepEqual([d.onDisk('f'), d.onDisk('g')], [FILES.f, FILES.g]);
    });
  }

  it('leaves the block where it is if its source is refused', async () => {
    const d = await moved(`tail -2 f >> g; ${CUT}; echo a1 >> f; echo a2 >> h`);
    put(d.file('f'), text('f1 f2 f3 f4 mine'));
    const { g, h } = await d.revert();
    assert.match(g, WOULD_BE_LOST);
    assert.deepEqual([d.onDisk('g'), h], [text('g1 g2 f5 f6'), 'restore']);
  });

  it('follows it through a second move', async () => {
    const d = await moved(`tail -2 f >> g; ${CUT}`, 'tail -2 g >> h; head -2 g > t; mv t g');
    assert.match((await d.revert(only(d, 'g', 'h'))).h, WOULD_BE_LOST);
  });

  const WRITERS = {
    'the person': (d) => d.save('n', text('n1 n2')),
    'another session': (d) => d.edit('b', 'n', text('n1 n2')),
  };
  for (const [writer, write] of Object.entries(WRITERS)) {
    it(`leaves what ${writer} wrote while the call ran, unless the file is named alone`, async () => {
      const d = new Desk(FILES);
      const { end } = await d.begin('a', 'Bash', { command: './tidy' });
      await write(d);
      d.run('mv n z; echo a1 >> z; echo a2 >> g');
      await end();
      const { g, z } = await d.revert();
      assert.match(z, /it holds what someone else wrote in .*n\./);
      assert.deepEqual([g, await d.revert(only(d, 'z'))], ['restore', { z: 'delete' }]);
    });
  }

  it('reverts a file alone that only got a copy, or new lines', async () => {
    const d = await moved(`head -2 f >> g; echo a1 >> h; ${CUT}`);
    assert.deepEqual(await d.revert(only(d, 'g', 'h')), { g: 'restore', h: 'restore' });
  });
});
