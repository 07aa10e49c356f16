import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

onPosix("a root's own changes", () => {
  it("leave out the person's and another root's lines, and keep the recorded sides at hand", async () => {
    const d = new Desk({ f: text('1 2 3 4 5') });
    await d.edit('a', 'f', text('a1 2 3 4 5'));
    put(d.file('f'), text('a1 me 3 4 5'));
    await d.edit('b', 'f', text('a1 me 3 b4 5'));
    await d.edit('a/helper', 'f', text('a1 me 3 b4 5 a6'));
    const { files, totals } = await d.files();
    assert.deepEqual(d.diffOf(files[0]), [text('1 2 3 4 5'), text('a1 2 3 4 5 a6')]);
    assert.equal(d.read(files[0].afterKey), text('a1 me 3 b4 5 a6'));
    assert.deepEqual(
      [totals.added, totals.removed, files[0].outside],
      [2, 1, { between: true, since: false }],
    );
    assert.deepEqual((await d.files('b')).files[0].outside, { between: false, since: true });
  });

  it('are shown as recorded, with the reason, where both changed one line', async () => {
    const d = new Desk({ f: text('1 2') });
    await d.edit('a', 'f', text('a1 2'));
    put(d.file('f'), text('a1 me'));
    await d.edit('a', 'f', text('a1 mine'));
    const [file] = (await d.files()).files;
    assert.deepEqual(file.own, { kind: 'mixed', reason: 'conflict' });
    assert.deepEqual(d.diffOf(file), [text('1 2'), text('a1 mine')]);
  });

  it('are marked while the disk differs from their last bytes', async () => {
    const d = new Desk({ f: 'one' });
    await d.edit('a', 'f', 'two');
    const since = async () => (await d.files()).files[0].outside.since;
    assert.equal(await since(), false);
    for (const [command, expected] of [
      ['printf six > f', true],
      ['rm f', true],
      ['printf two > f', false],
    ]) {
      d.run(command);
      assert.equal(await since(), expected, command);
    }
  });

  it('never make us read a file that only a producer named', async () => {
    const story = new Story();
    const path = `${story.box.project}/f`;
    put(path, 'on the disk');
    await story.import(story.start('a'), story.edit('a', path, 'one', 'two'));
    assert.equal(story.api.files('a').files[0].outside.since, false);
    await story.import(story.edit('b', path, 'two', 'three'));
    assert.equal(story.api.files('a').files[0].outside.since, true);
  });

  it('stand apart from a checkout, which is one group and nobody else', async () => {
    const d = new Desk({ f: text('1 2 3 4'), g: 'g' });
    d.run(
      `${INIT}; git checkout -qb other; printf '1\\n2\\n3\\ngit\\n' > f; echo G > g; ${COMMIT}; git checkout -q main`,
    );
    await d.edit('a', 'f', text('a1 2 3 4'));
    await d.shell('a', 'git checkout -q -- f');
    await d.shell('a', 'git checkout -q other');
    await d.edit('a', 'f', text('1 a2 3 git'));
    const { files, totals, gitOperations } = await d.files();
    assert.deepEqual(d.diffOf(files[0]), [text('1 2 3 4'), text('1 a2 3 4')]);
    assert.deepEqual([totals.files, totals.added, totals.removed], [1, 1, 1]);
    assert.deepEqual(files[0].outside, { between: false, since: false });
    assert.deepEqual(
      gitOperations.map(({ operation, files }) => [operation, files]),
      [['checkout', 2]],
    );
    const grouped = d.api.gitOperationFiles('a', gitOperations[0].call);
    assert.deepEqual(
      grouped.map((file) => d.diffOf(file)[1]),
      [text('1 2 3 git'), 'G\n'],
    );
  });

  it("case 21: a turn's view shows that turn alone, and the session's flags the edit between two", async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.prompt('a', 'p1', 'First');
    await d.edit('a', 'f', text('a1 2 3'));
    put(d.file('f'), text('a1 me 3'));
    await d.prompt('a', 'p2', 'Second');
    await d.edit('a/helper', 'f', text('a1 me a3'), { prompt_id: 'p2' });
    assert.equal((await d.files()).files[0].outside.between, true);
    const turns = d.api.turnGroups('a').map(({ turn, prompt }) => {
      const [file] = d.api.filesWithin('a', undefined, { turn }).files;
      return [prompt, ...d.diffOf(file), file.outside.between];
    });
    assert.deepEqual(turns, [
      ['First', text('1 2 3'), text('a1 2 3'), false],
      ['Second', text('a1 me 3'), text('a1 me a3'), false],
    ]);
    assert.deepEqual(
      d.diffOf(d.api.filesWithin('a', undefined, { alone: true }).files[0])[1],
      text('a1 2 3'),
    );
  });

  it("put a subagent's change under the turn of its spawning call", async () => {
    const story = new Story();
    const prompt = story.prompt('a', 'Do it');
    const [call, start] = story.subagent('a', 'a/x');
    await story.import(story.start('a'), prompt, { ...call, turn: prompt.turn }, start);
    await story.import(
      story.subagent('a/x', 'a/y'),
      story.edit('a/y', 'f', '1', '2'),
      story.edit('a', 'g', '1', '2'),
    );
    assert.deepEqual(
      story.api.turnGroups('a').map(({ prompt, totals }) => [prompt, totals.files]),
      [
        [null, 1],
        ['Do it', 1],
      ],
    );
  });

  it('stay reviewed until the file changes again, also by a change that came while the list was open', async () => {
    const story = new Story();
    await story.import(story.start('a'), story.edit('a', 'f', '1', '2'), story.edit('a', 'g', '1', '2'));
    const state = () => story.api.files('a').files.map(({ reviewed }) => reviewed);
    const listed = story.api.files('a').files;
    await story.import(story.edit('a', 'g', '2', '3'));
    story.api.markReviewed({ session: 'a' }, listed, true);
    story.reopen();
    assert.deepEqual(state(), [true, false]);
    await story.import(story.edit('a', 'f', '2', '3'));
    assert.deepEqual(state(), [false, false]);
    story.api.markReviewed({ session: 'a' }, story.api.files('a').files, true);
    story.api.markReviewed({ session: 'a' }, story.api.files('a').files.slice(1), false);
    assert.deepEqual(state(), [true, false]);
  });
});
