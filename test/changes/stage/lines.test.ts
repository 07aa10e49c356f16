/** Which lines `stage` and `commit` take. */
import assert from 'node:assert/strict';
import { idOfLine } from '../../../src/changes/fate/trail-lines';
import { BOM } from '../../../src/text/lines';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { BASE } from '../fate/checkout';
import { Committer, twoSessions } from './committer';

async function story(...steps) {
  const c = new Committer();
  for (const [who, words] of steps) await c.write(who, words);
  return c;
}

/** The selection of the lines that the session's only edit of `f` has at these positions, counted from 0. */
async function hunk(c, session, ...positions) {
  const [{ id }] = await c.receipts(session);
  // The name and the divider come before the contents.
  return { ...c.named('f'), lines: positions.map((at) => idOfLine({ receipt: id, key: at + 2 })) };
}

onPosix('the lines that a commit takes', () => {
  it("are the session's own, also between another's and the person's", async () => {
    const c = await story(
      ['a', 'one A three four five'],
      ['b', 'one A B four five'],
      [null, 'mine A B four five'],
    );
    await c.commit('b');
    assert.deepEqual([c.words(), c.short()], ['one two B four five', [' M f']]);
    await c.commit('a');
    assert.equal(c.words(), 'one A B four five');
    assert.deepEqual([await c.fate('a'), await c.status()], ['committed', { f: 'you +1 -1' }]);
    assert.equal((await c.commit('a')).outcome.kind, 'nothing');
  });

  it('leave out a line that the person has deleted, also from the index', async () => {
    const c = await story(['a', 'one A debug two three four debug2 five']);
    c.run('git add f');
    await c.write(null, 'one A two three four five mine');
    await c.commit();
    assert.deepEqual([c.words(), c.words('')], ['one A two three four five', 'one A two three four five']);
  });

  it("include the person's touch-ups inside them, and the plan says so", async () => {
    const c = await story(
      ['a', 'one A1 A2 A3 A4 two three four five'],
      [null, 'one before A1 fixed A3 last after two three four five'],
    );
    const { plan } = await c.commit();
    assert.equal(c.words(), 'one A1 fixed A3 last two three four five');
    assert.deepEqual(plan.taken[0].notes, ['includes 2 lines that you touched up']);
  });

  it('include lines that a formatter laid out anew', async () => {
    const c = await story(['a', `call('x') ${BASE}`], [null, `call("x"); ${BASE} mine`]);
    await c.commit();
    assert.equal(c.words(), `call("x"); ${BASE}`);
  });

  it("do not include the person's earlier line that the session wrote around", async () => {
    const c = await story([null, `mine ${BASE}`], ['a', `A1 mine A2 ${BASE}`]);
    await c.commit();
    assert.equal(c.words(), `A1 A2 ${BASE}`);
  });

  it("do not include another's last line, which only got a newline", async () => {
    const c = new Committer();
    await c.edit('b', 'f', `${text(BASE)}B`);
    await c.edit('a', 'f', `${text(BASE)}B\nA\n`);
    await c.commit('a');
    assert.equal(c.words(), `${BASE} A`);
  });

  for (const [what, after] of [
    ['replaced', 'A1 B A3'],
    ['removed', 'A1 A3'],
  ]) {
    it(`leave out a hunk in which one session ${what} another's pending line, unless both are taken`, async () => {
      const c = await story(['a', `A1 A2 A3 ${BASE} A4`], ['b', `${after} ${BASE} A4`]);
      const result = await c.commit('a');
      assert.equal(c.words(), `${BASE} A4`);
      const [{ needs, isFailure }] = result.plan.leftOut;
      assert.deepEqual([needs.map(({ id }) => c.nativeId(id)), isFailure], [['b'], true]);
      assert.equal((await c.commit('b')).outcome.kind, 'nothing');
      assert.equal(c.leftOut(await c.commit('b', { with: ['a'] })), '');
      assert.deepEqual([c.words(), c.short()], [`${after} ${BASE} A4`, []]);
    });
  }

  it("take a hunk that replaced another's committed line", async () => {
    const c = await story(['a', `A1 A2 ${BASE}`]);
    await c.commit('a');
    await c.write('b', `A1 B ${BASE}`);
    await c.write('a', `A0 A1 B ${BASE}`);
    for (const session of ['b', 'a']) assert.equal(c.leftOut(await c.commit(session)), '');
    assert.deepEqual(c.short(), []);
  });

  it('can be those of a subagent, a turn or a folder', async () => {
    const c = new Committer();
    await c.prompt('a', 'p1', 'First');
    await c.write('a', `A1 ${BASE}`, 'f', { prompt_id: 'p1' });
    await c.prompt('a', 'p2', 'Second');
    await c.write('a', `A1 ${BASE} A2`, 'f', { prompt_id: 'p2' });
    await c.write('a/helper', 'H', 'h');
    await c.write('a', 'D', 'dir/d');
    await c.commit('helper');
    assert.deepEqual(c.short(), [' M f', '?? dir/d']);
    await c.commit('a', c.named('dir'));
    await c.commit('a', { turn: c.api.turnGroups('a').find(({ prompt }) => prompt === 'First').turn });
    assert.deepEqual([c.words(), c.short()], [`A1 ${BASE}`, [' M f']]);
  });

  it("can be one hunk's, of a new file too", async () => {
    const c = await story(['a', `A1 ${BASE} A2`]);
    await c.stage('a', await hunk(c, 'a', 6));
    assert.deepEqual([c.words(), c.words('')], [BASE, `${BASE} A2`]);
    await c.commit('a', await hunk(c, 'a', 0));
    assert.deepEqual([c.words(), c.words('')], [`A1 ${BASE}`, `A1 ${BASE} A2`]);

    const fresh = new Committer({});
    await fresh.write('a', 'A1 A2');
    await fresh.commit('a', await hunk(fresh, 'a', 1));
    assert.equal(fresh.words(), 'A2');
  });

  it('take along with a hunk only what is tied to it', async () => {
    const c = await story(['a', `A1 A2 ${BASE}`], ['b', `A1 B1 ${BASE} B2`]);
    await c.commit('a', { ...(await hunk(c, 'a', 0)), with: ['b'] });
    assert.equal(c.words(), `A1 B1 ${BASE}`);
  });

  it('leave out a file that a running call may have changed, until it ends', async () => {
    const c = await twoSessions();
    await c.write('a', 'G', 'g');
    const { end } = await c.begin('b', 'Bash', { command: 'make' });
    await c.write(null, `alpha ${BASE} beta more`);
    const result = await c.commit();
    assert.match(c.leftOut(result), /^f: .* still running/);
    assert.deepEqual([result.plan.leftOut[0].isFailure, c.words(), c.words('HEAD', 'g')], [true, BASE, 'G']);
    await end();
    await c.commit();
    assert.equal(c.words(), `alpha ${BASE}`);
  });

  it('take a file that the person changed before the running call began, or beside an edit of another', async () => {
    const c = await twoSessions();
    await c.begin('b', 'Write', { file_path: c.file('other') });
    await c.write(null, `alpha ${BASE} beta mine`);
    // The disk's clock may lag by a tick.
    c.run('sleep 0.1');
    await c.begin('a', 'Bash', { command: 'make' });
    assert.deepEqual([c.leftOut(await c.commit()), c.words()], ['', `alpha ${BASE}`]);
  });

  it('include a shared change only if its file is named, or all who may have made it are taken', async () => {
    const c = new Committer({ 'dir/f': text(BASE), g: text(BASE) });
    const calls = [
      await c.begin('a', 'Bash', { command: 'make' }),
      await c.begin('b', 'Bash', { command: 'make' }),
    ];
    for (const name of ['dir/f', 'g']) put(c.file(name), text(`made ${BASE}`));
    for (const { end } of calls) await end();
    assert.match(c.leftOut(await c.commit('a', c.named('dir'))), /^dir\/f: somebody else may/);
    await c.commit('a', c.named('dir/f'));
    assert.deepEqual(c.short(), [' M g']);
    await c.commit('a', { with: ['b'] });
    assert.deepEqual(c.short(), []);
  });

  it('are not taken if they are no longer those of the approved plan', async () => {
    const c = await twoSessions();
    const plan = await c.api.planStage({ session: 'a' });
    await c.write('a', `alpha unseen ${BASE} beta`);
    const { outcome } = await c.api.commit({ session: 'a' }, { text: 'Work' }, plan);
    assert.deepEqual([outcome.kind, c.words(), c.words('')], ['refused', BASE, BASE]);
  });
});

onPosix('the plan of a commit', () => {
  const INCLUDES = 'of your uncommitted lines, which the session moved or laid out anew';
  const AMONG = 'uncommitted lines, which are not included';
  for (const [what, who, before, after, notes] of [
    [
      "laid out the person's line anew",
      null,
      `${BASE} log('x')`,
      `${BASE} log("x");`,
      [`includes 1 ${INCLUDES}`],
    ],
    ["moved the person's lines", null, `${BASE} m1() m2()`, `m1() m2() ${BASE}`, [`includes 2 ${INCLUDES}`]],
    [
      "changed a line inside the person's",
      null,
      `${BASE} m1 m2 m3`,
      `${BASE} m1 A m3`,
      ['replaces 1 of your uncommitted lines', `lies among your ${AMONG}`],
    ],
    [
      "wrote inside the person's lines",
      null,
      `${BASE} m1 m2`,
      `${BASE} m1 A m2`,
      [`lies among your ${AMONG}`],
    ],
    ["wrote inside another's lines", 'b', `${BASE} B1 B2`, `${BASE} B1 A B2`, [`lies among other ${AMONG}`]],
    ["only moved committed lines, beside the person's", null, `${BASE} m1`, 'two three four five m1 one', []],
  ] as const) {
    it(`tells what it should if the session ${what}`, async () => {
      const c = await story([who, before], ['a', after]);
      assert.deepEqual((await c.commit()).plan.taken[0].notes, notes);
    });
  }

  it("has no note for a line of the person's that was committed before", async () => {
    const c = await story([null, `${BASE} mine`], ['a', `${BASE} A1`]);
    await c.commit();
    await c.write('a', `${BASE} A2`);
    assert.deepEqual((await c.commit()).plan.taken[0].notes, []);
  });

  it('says so if a hunk is only a later change of an uncommitted block', async () => {
    const c = await story(['a', `${BASE} A1 A2`], ['a', `${BASE} A1 A3`]);
    const id = Math.max(...(await c.receipts('a')).map((receipt) => receipt.id));
    const { plan } = await c.commit('a', { ...c.named('f'), lines: [idOfLine({ receipt: id, key: 8 })] });
    assert.equal(c.words(), `${BASE} A3`);
    assert.match(plan.taken[0].notes.join(), /^is part of a larger uncommitted change/);
  });

  for (const [what, after] of [
    ['laid out anew', `B ${BASE} foo("x"); bar("y");`],
    ['moved', `B one foo('x') bar('y') two three four five`],
  ]) {
    it(`names the session that ${what} its uncommitted lines`, async () => {
      const c = await story(['b', `B ${BASE} foo('x') bar('y')`], ['a', after]);
      for (const [session, other, outcome] of [
        ['b', 'a', 'committed'],
        ['b', 'a', 'nothing'],
        ['a', 'b', 'nothing'],
      ]) {
        const result = await c.commit(session);
        const [{ needs, isFailure }] = result.plan.leftOut;
        assert.deepEqual(
          [result.outcome.kind, needs.map(({ id }) => c.nativeId(id)), isFailure],
          [outcome, [other], true],
        );
      }
      assert.equal(c.leftOut(await c.commit('b', { with: ['a'] })), '');
      assert.deepEqual(c.short(), []);
    });
  }

  it('names a hunk that only removes a line of an uncommitted block', async () => {
    const c = await story(['a', `${BASE} A1 A2 A3`], ['a', `${BASE} A1 A3`]);
    const id = Math.max(...(await c.receipts('a')).map((receipt) => receipt.id));
    const result = await c.commit('a', { ...c.named('f'), lines: [idOfLine({ receipt: id, key: -9 })] });
    assert.match(c.leftOut(result), /^f: this hunk only removes lines that were never committed/);
  });

  it('has no note for a committed line whose move is committed one end at a time', async () => {
    const c = new Committer({ f: text(`moved ${BASE}`) });
    await c.write('a', `${BASE} moved`);
    const [{ id }] = await c.receipts('a');
    await c.commit('a', { ...c.named('f'), lines: [idOfLine({ receipt: id, key: -3 })] });
    assert.equal(c.words(), BASE);
    const { plan } = await c.commit('a');
    assert.deepEqual([plan.taken[0].notes, plan.leftOut, c.short()], [[], [], []]);
  });

  it('names nobody who laid out its committed lines anew', async () => {
    const c = await story(['b', `${BASE} foo('x')`]);
    await c.commit('b');
    await c.write('a', `${BASE} foo("x");`);
    for (const session of ['b', 'a']) assert.equal(c.leftOut(await c.commit(session)), '');
  });
});

onPosix('a file without a last newline', () => {
  for (const ending of ['\n', '\r\n'])
    for (const order of ['ab', 'ba'])
      it(`stays so, with ${JSON.stringify(ending)} between its lines, in the order ${order}`, async () => {
        const file = (...lines) => ['one', 'two', ...lines].join(ending);
        const c = new Committer({ f: file() });
        await c.edit('a', 'f', file('a'));
        await c.edit('b', 'f', file('a', 'b'));
        await c.commit(order[0]);
        assert.deepEqual([c.run('git show HEAD:f'), c.short()], [file(order[0]), [' M f']]);
        await c.commit(order[1]);
        assert.deepEqual(c.short(), []);
      });

  it('keeps a newline that the person has staged', async () => {
    const c = new Committer({ f: 'one\ntwo' });
    c.run('echo >> f; git add f');
    await c.edit('a', 'f', 'A\none\ntwo\n');
    await c.commit('a');
    assert.deepEqual([c.run('git show HEAD:f'), c.short()], ['A\none\ntwo', ['M  f']]);
  });
});

onPosix('a byte order mark', () => {
  for (const order of ['ab', 'ba']) {
    it(`stays at the top when two sessions insert there, and commit in the order ${order}`, async () => {
      const c = new Committer({ f: BOM + text(BASE) });
      await c.edit('a', 'f', `\uFEFF${text(`A ${BASE}`)}`);
      await c.edit('b', 'f', `\uFEFF${text(`B A ${BASE}`)}`);
      await c.commit(order[0]);
      assert.equal(c.words(), `\uFEFF${order[0].toUpperCase()} ${BASE}`);
      await c.commit(order[1]);
      assert.deepEqual(c.short(), []);
    });
  }

  it('comes and goes with the session that added or removed it', async () => {
    for (const [before, after] of [
      ['', '\uFEFF'],
      ['\uFEFF', ''],
    ]) {
      const c = new Committer({ f: (before && BOM) + text(BASE) });
      await c.edit('a', 'f', after + text(BASE));
      await c.edit('b', 'f', after + text(`${BASE} B`));
      await c.commit('b');
      assert.equal(c.words(), `${before}${BASE} B`);
      await c.commit('a');
      assert.deepEqual(c.short(), []);
    }
  });
});

onPosix('a file that is partly staged', () => {
  it('keeps what is staged right beside the lines, and shows no staged removal after a commit', async () => {
    const c = await story([null, 'one mine three four five']);
    c.run('git add f; echo other > g; git add g');
    await c.write('a', 'one mine A four five');
    await c.write('b', 'one mine A B five');
    await c.commit();
    assert.deepEqual([c.words(), c.words('')], ['one two A four five', 'one mine A four five']);
    assert.deepEqual(c.short(), ['MM f', 'A  g']);
    await c.stage('b');
    assert.equal(c.words(''), 'one mine A B five');
  });

  it('gets whole functions, although their neighbours end in the same lines', async () => {
    const code = (...names) => names.map((name) => `${name}{ if{ return; } } `).join(' ');
    const c = new Committer({ f: text(code('first', 'last')) });
    await c.write('a', code('first', 'a', 'last'));
    await c.write('b', code('first', 'b1', 'a', 'b2', 'last', 'b3'));
    await c.write('c', code('first', 'b1', 'a', 'c', 'b2', 'last', 'b3'));
    const stored = () => [c.run('git show HEAD:f'), c.run('git show :f')];
    await c.stage('b');
    await c.commit('c');
    assert.deepEqual(stored(), [
      text(code('first', 'c', 'last')),
      text(code('first', 'b1', 'c', 'b2', 'last', 'b3')),
    ]);
    await c.commit('a');
    assert.deepEqual(stored(), [text(code('first', 'a', 'c', 'last')), c.onDisk('f')]);
  });

  it('keeps a staged line that the disk no longer has', async () => {
    const c = await story([null, 'one staged three four five']);
    c.run('git add f');
    await c.write(null, 'one later three four five');
    await c.write('a', 'A1 later A2 four five');
    await c.stage();
    assert.equal(c.words(''), 'A1 staged A2 four five');
  });

  it("gets the session's newer line in place of its older one, and a line that it put back", async () => {
    const c = await story(['a', 'A1 two three X five']);
    await c.stage();
    await c.write('a', 'A2 two three four five');
    await c.write('b', 'A2 B two three four five');
    await c.stage();
    assert.equal(c.words(''), 'A2 two three four five');
  });

  it("is left out if the session replaced or deleted the person's staged line", async () => {
    for (const command of ['echo A > f', 'rm f']) {
      const c = await story([null, 'one mine three four five']);
      c.run('git add f');
      await c.shell('a', `${command}; echo A > g`);
      assert.match(c.leftOut(await c.commit()), /^f: it would overwrite something else that is staged/);
      assert.deepEqual([c.words(), c.words('')], [BASE, 'one mine three four five']);
    }
  });
});
