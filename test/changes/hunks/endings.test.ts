import assert from 'node:assert/strict';
import { BOM } from '../../../src/text/lines';
import { INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Review } from './review';

/** Each step is a writer and the file that it leaves, with one character for each byte. Null is no file. */
async function story(base, steps, setUp = INIT) {
  const r = new Review(base === null ? { g: 'g\n' } : { f: base }, setUp);
  for (const [who, contents] of steps) {
    const bytes = Buffer.from(contents, 'latin1');
    await (who === 'you' ? r.save('f', bytes) : r.edit(who, 'f', bytes));
  }
  return r;
}

async function undoAll(r, session) {
  for (let count = (await r.hunks(session)).length; count > 0; count--)
    if ((await r.hunks(session)).length > 0) await r.undoHunk(session, 0);
  assert.deepEqual(await r.hunks(session), []);
  return r.onDisk('f');
}

async function leftSide(r, session, key = {}) {
  const { newestReceipt: receipt } = await r.row(session);
  return Buffer.from(r.api.pendingBase({ session, receipt, ...key }).bytes).toString('latin1');
}

onPosix("a line that only gets or loses the file's last newline or byte order mark", () => {
  for (const writer of ['you', 'b'])
    for (const [what, base, found, left, counts] of [
      ['below it', 'one\n', 'one\nmine', 'one\nmine\nalpha\n', '+1 -0'],
      ['below it, with CRLF', 'one\r\n', 'one\r\nmine', 'one\r\nmine\r\nalpha', '+1 -0'],
      ['above it', `${BOM}one\n`, `${BOM}mine\none\n`, `${BOM}alpha\nmine\none\n`, '+1 -0'],
      ['above it, without the mark', `${BOM}one\n`, `${BOM}mine\none\n`, 'alpha\nmine\none\n', '+1 -0'],
      ['that was below it', 'one\ntwo', 'one\nmine\ntwo', 'one\nmine', '+0 -1'],
      ['that was above it', `${BOM}one\ntwo\n`, `${BOM}one\nmine\ntwo\n`, `${BOM}mine\ntwo\n`, '+0 -1'],
    ])
      it(`stays with ${writer} when a session adds or removes a line ${what}`, async () => {
        const r = await story(base, [
          [writer, found],
          ['a', left],
        ]);
        assert.deepEqual(await r.status(), { f: `a ${counts}, ${writer} +1 -0` });
        assert.equal(await leftSide(r, 'a'), found);
        assert.equal(await undoAll(r, 'a'), found);
      });

  for (const [base, first, second, without, status] of [
    ['one\ntwo', 'one\nTWO', 'one\nTWO\nbeta', 'one\ntwo\nbeta', 'a +1 -1, b +1 -0'],
    ['one\r\ntwo', 'one\r\nTWO', 'one\r\nTWO\r\nbeta', 'one\r\ntwo\r\nbeta', 'a +1 -1, b +1 -0'],
    ['one', 'one\nalpha', 'one\nalpha\nbeta', 'one\nbeta', 'a +1 -0, b +1 -0'],
    ['one\ntwo\nend', 'one\nend', 'one', 'one\ntwo', 'a +0 -1, b +0 -1'],
    [`${BOM}one\n`, `${BOM}ONE\n`, `${BOM}beta\nONE\n`, `${BOM}beta\none\n`, 'a +1 -1, b +1 -0'],
    [`${BOM}one\ntwo\nend\n`, `${BOM}one\nend\n`, `${BOM}end\n`, `${BOM}two\nend\n`, 'a +0 -1, b +0 -1'],
  ])
    it(`is undone with its writer's hunk in ${JSON.stringify(second)}`, async () => {
      const r = await story(base, [
        ['a', first],
        ['b', second],
      ]);
      assert.deepEqual(await r.status(), { f: status });
      assert.deepEqual([await leftSide(r, 'a'), await leftSide(r, 'b')], [without, first]);
      assert.deepEqual([await undoAll(r, 'a'), await undoAll(r, 'b')], [without, base]);
    });

  it('comes back when the session then removes it', async () => {
    const r = await story('one\n', [
      ['you', 'one\nmine'],
      ['a', 'one\nmine\nalpha\n'],
      ['a', 'one\nalpha\n'],
    ]);
    assert.equal(await r.fate('a'), 'pending waiting erased 1');
    assert.match(await undoAll(r, 'a'), /^one\nmine\n?$/);
  });

  it('is changed by the session once the neighbour is gone and the newline is left', async () => {
    const r = await story('one', [
      ['a', 'one\nalpha\n'],
      ['a', 'one\n'],
    ]);
    assert.deepEqual([await r.status(), await undoAll(r, 'a')], [{ f: 'a +1 -1' }, 'one']);
  });

  it('keeps a newline that the person added before', async () => {
    const r = await story('one', [
      ['you', 'one\n'],
      ['a', 'one\nalpha\n'],
    ]);
    assert.equal(await undoAll(r, 'a'), 'one\n');
  });

  it('keeps a mark that lies inside joined files', async () => {
    const r = await story(`${BOM}one\n${BOM}two\nend\n`, [['a', `${BOM}alpha\none\nend\n`]]);
    assert.equal(await undoAll(r, 'a'), `${BOM}one\n${BOM}two\nend\n`);
  });
});

onPosix('undoing a conversion', () => {
  const [CRLF, LF] = ['one\r\nmine\r\ntwo\r\nyours\r\n', 'one\nmine\ntwo\nyours\n'];
  for (const writer of ['you', 'b'])
    for (const [what, base, found, ...left] of [
      ['to LF', 'one\r\ntwo\r\n', CRLF, `${LF}alpha\n`],
      ['to CRLF', 'one\ntwo\n', LF, `${CRLF}alpha\r\n`],
      ['of a file that git does not have', null, CRLF, `${LF}alpha\n`],
      ['and a removal', 'one\r\ntwo\r\n', CRLF, LF, 'one\ntwo\nyours\n'],
      [
        'and a move',
        'one\r\ntwo\r\n',
        'mine\r\none\r\ntwo\r\n',
        'one\r\ntwo\r\nmine\r\n',
        'one\ntwo\nmine\n',
      ],
      ["of the session's own lines too", 'one\r\ntwo\r\n', CRLF, `${CRLF}alpha\r\n`, `${LF}alpha\n`],
      ['below a removed line', 'gone\r\none\r\ntwo\r\n', 'one\r\ntwo\r\nmine\r\n', 'one\ntwo\nmine\n'],
      ['in two steps', null, 'mine\r\n', `${BOM}mine\r\n`, `${BOM}mine\n`],
      ['that adds the last newline', 'one\n', 'one\nmine', 'one\nmine\n'],
      ['that adds a mark', 'one\n', 'mine\none\n', `${BOM}mine\none\n`],
      ['that removes the mark', `${BOM}one\n`, `${BOM}mine\none\n`, 'mine\none\n'],
    ])
      it(`${what} gives back the lines that ${writer} wrote`, async () => {
        const r = await story(base, [[writer, found], ...left.map((contents) => ['a', contents])]);
        assert.equal(await undoAll(r, 'a'), found);
      });

  it('is shown against the lines that it found, and goes hunk by hunk', async () => {
    const r = await story('one\ntwo\n', [
      ['you', LF],
      ['a', CRLF],
    ]);
    assert.deepEqual([await leftSide(r, 'a'), await leftSide(r, 'a', { onlyUnreviewed: true })], [LF, LF]);
    r.save('f', CRLF.replace('two', 'late\r\ntwo'));
    assert.equal(await undoAll(r, 'a'), LF.replace('two', 'late\r\ntwo'));
  });

  it('leaves no hunk of a line that is no longer the last', async () => {
    const r = await story('one\r\n', [
      ['you', 'one\r\nmine'],
      ['a', 'one\nmine\nalpha\n'],
      ['b', 'one\nmine\nalpha\nbeta\n'],
    ]);
    assert.equal(await undoAll(r, 'a'), 'one\r\nmine\r\nbeta\n');
  });

  it('brings back a mark that was removed in an earlier step', async () => {
    const r = await story(`${BOM}one\n`, [
      ['a', 'one\r\n'],
      ['a', 'one\n'],
    ]);
    assert.equal(await undoAll(r, 'a'), `${BOM}one\n`);
  });

  it('keeps the lines that were kept before it', async () => {
    const r = await story('one\n', [['a', 'one\nalpha\n']]);
    await r.keep('a', 0);
    await r.edit('a', 'f', 'one\r\nalpha\r\n');
    assert.equal(await undoAll(r, 'a'), 'one\nalpha\n');
  });

  it('leaves the lines alone if git converts them anyway', async () => {
    const steps = [
      ['you', CRLF],
      ['a', `${LF}alpha\n`],
    ];
    const r = await story(
      'one\r\ntwo\r\n',
      steps,
      `git init -q --template=; git config core.autocrlf true; ${INIT}`,
    );
    assert.equal(await undoAll(r, 'a'), LF);
  });

  it("is not needed to undo the lines' writer", async () => {
    const r = await story('one\r\ntwo\r\n', [
      ['a', 'one\r\nTWO\r\nalpha\r\n'],
      ['b', 'one\nTWO\nalpha\nbeta\n'],
    ]);
    assert.equal(await undoAll(r, 'a'), 'one\ntwo\nbeta\n');
  });
});
