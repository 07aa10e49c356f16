import assert from 'node:assert/strict';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

const FILES = { f: text('f1 f2 f3 f4 f5 f6'), g: text('g1 g2'), h: text('h1 h2') };
const CUT = 'head -4 f > t; mv t f';
const WOULD_BE_LOST = /it holds what .*f held, and that would not be brought back/;
const only = (d, ...names) => ({ paths: names.map((name) => [d.file(name)]) });

onPosix('reverting a block that a call moved to another file', () => {
  async function moved(...commands) {
    const d = new Desk(FILES);
    for (const command of commands) await d.shell('a', command);
    return d;
  }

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

onPosix('reverting a block that was moved to another file in two calls', () => {
  const BLOCK = text('f5 f6');
  const paste = (d) => d.edit('a', 'new', `header\n${BLOCK}`);
  const cut = (d) => d.edit('a', 'f', text('f1 f2 f3 f4 a1'));

  for (const [order, steps] of Object.entries({ 'pasted first': [paste, cut], 'cut first': [cut, paste] })) {
    async function moved() {
      const d = new Desk(FILES);
      for (const step of steps) await step(d);
      return d;
    }

    it(`needs its source too: ${order}`, async () => {
      const d = await moved();
      assert.match((await d.revert(only(d, 'new'))).new, WOULD_BE_LOST);
      assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'restore', new: 'delete' }, FILES.f]);
    });

    it(`leaves the block where it is if its source is refused: ${order}`, async () => {
      const d = await moved();
      put(d.file('f'), text('f1 f2 f3 f4 mine'));
      assert.match((await d.revert()).new, WOULD_BE_LOST);
      put(d.file('f'), text('f1 f2 f3 f4 mine f5 f6'));
      assert.equal((await d.revert()).new, 'delete');
    });
  }

  it('finds the source in an earlier turn', async () => {
    const d = new Desk(FILES);
    await d.prompt('a', 'one', 'Cut it');
    await d.edit('a', 'f', text('f1 f2 f3 f4'), { prompt_id: 'one' });
    await d.prompt('a', 'two', 'Paste it');
    await d.edit('a', 'new', BLOCK, { prompt_id: 'two' });
    await d.sync();
    const [, { turn }] = d.api.turnGroups('a');
    assert.match((await d.revert({ turn })).new, WOULD_BE_LOST);
  });

  it('follows it through a file that the person edited on the way', async () => {
    const d = new Desk(FILES);
    await d.edit('a', 'g', FILES.g + BLOCK);
    await cut(d);
    put(d.file('g'), `mine\n${FILES.g}${BLOCK}`);
    await paste(d);
    await d.edit('a', 'g', `mine\n${FILES.g}`);
    assert.match((await d.revert(only(d, 'g', 'new'))).new, WOULD_BE_LOST);
  });

  it('keeps the copy of a binary file that was then removed', async () => {
    const d = new Desk({ f: '\0picture' });
    for (const command of ['cat f > new', 'rm f']) await d.shell('a', command);
    assert.match((await d.revert(only(d, 'new'))).new, WOULD_BE_LOST);
  });

  it('does not double what the file that stays took from a second source', async () => {
    const d = new Desk(FILES);
    await d.edit('a', 'new', `${BLOCK}g2\n`);
    await cut(d);
    await d.edit('a', 'g', text('g1'));
    put(d.file('f'), text('f1 f2 f3 f4 mine'));
    const told = await d.revert();
    assert.match(told.new, WOULD_BE_LOST);
    assert.match(told.g, /its lines were moved to .*new/);
  });

  it("lets go of the session's own lines", async () => {
    const d = new Desk(FILES);
    await d.edit('a', 'g', FILES.g + text('a1 a2 a3'));
    await d.edit('a', 'new', text('a1 a2 a3'));
    await d.edit('a', 'g', text('g1 g2 a4'));
    assert.deepEqual(await d.revert(only(d, 'new')), { new: 'delete' });
  });

  it('takes a line or two for chance, unless they were never committed', async () => {
    const d = new Desk(FILES);
    d.run(`export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; ${INIT}; echo mine >> f`);
    await d.edit('a', 'f', text('f1'));
    const gains = { line: 'f2', block: 'f3 f4 f5', uncommitted: 'mine' };
    for (const [name, lines] of Object.entries(gains)) await d.edit('a', name, text(lines));
    const { line, block, uncommitted } = await d.revert(only(d, ...Object.keys(gains)));
    assert.equal(line, 'delete');
    for (const reason of [block, uncommitted]) assert.match(reason, WOULD_BE_LOST);
  });
});
