import assert from 'node:assert/strict';
import { Story } from '../../ledger/story';

const brief = ({ files, added, removed }) => `${files} +${added} -${removed}`;
const paths = ({ files }) => files.map(({ path }) => path);

async function creating(names, cwd?) {
  const story = new Story(cwd);
  await story.import(
    story.start('a'),
    names.map((name) => story.edit('a', name, null, 'x\n')),
  );
  return story;
}

function level({ api }, where, limit = 10) {
  const { folders, files, total } = api.folderContents('a', 'live', where, limit);
  const rows = [...folders.map(({ name, totals }) => `${name}: ${totals.files}`), ...paths({ files })];
  return total > rows.length ? [...rows, `${total - rows.length} more`] : rows;
}

describe("a root's files in groups", () => {
  it('count and page imported history apart from live work', async () => {
    const story = new Story();
    story.history(story.edit('a', 'f', null, '1\n2\n3\n'), story.edit('a', 'g', null, '1\n'));
    assert.equal(brief(story.api.summary('a').totals), '2 +4 -0');
    assert.deepEqual(paths(story.api.selectedFiles({ session: 'a' }, 5)), ['/work/f', '/work/g']);

    await story.import(story.edit('a', 'z', '1\n', '2\n'));
    const [root] = story.api.roots({ limit: 1 }).roots;
    assert.deepEqual([root.session.mode, brief(root.totals)], ['partial', '1 +1 -1']);
    assert.deepEqual(paths(story.api.filesInGroup('a', 'live', 1)), ['/work/z']);
    const imported = story.api.filesInGroup('a', 'imported', 1);
    assert.deepEqual([paths(imported), imported.totals.imported.files], [['/work/f'], 2]);
    assert.deepEqual(paths(story.api.selectedFiles({ session: 'a' }, 5)), ['/work/z']);
  });

  it('are divided by the session that made them, also a deleted one', async () => {
    const story = new Story();
    await story.import(story.start('a'), story.subagent('a', 'a/x'), story.subagent('a', 'a/idle'));
    await story.import(story.edit('a/x', 'f', null, '1\n2\n'), story.edit('a', 'g', null, '1\n'));
    const groups = () =>
      story.api
        .sessionGroups('a')
        .map(({ session, totals }) => [session?.nativeId, totals.files, totals.added]);
    assert.deepEqual(groups(), [
      ['x', 1, 2],
      ['a', 1, 1],
    ]);
    assert.deepEqual(paths(story.api.filesInGroup('a', 'live', 5, { alone: true })), ['/work/g']);

    const origin = story.session('x').id;
    await story.api.delete(origin);
    assert.deepEqual(groups(), [
      [undefined, 1, 0],
      ['a', 1, 1],
    ]);
    assert.deepEqual(paths(story.api.filesInGroup('a', 'live', 5, { origin })), ['/work/f']);
  });

  it('are counted alike in the Sessions view, with a rename as one file', async () => {
    const story = new Story();
    const move = (who, previousPath, path) =>
      story.result(
        who,
        `move-${path}`,
        'Move',
        {},
        { fileChanges: [{ change: 'moved', previousPath, path }] },
      );
    const counts = () => story.api.lineages({ limit: 1 }).lineages[0].map(({ files }) => files);
    await story.import(story.start('a'), story.subagent('a', 'a/x'));
    await story.import(move('a', 'f', 'g'), move('a', 'g', 'h'), story.edit('a/x', 'h', '1\n', '2\n'));
    assert.deepEqual(counts(), [1, 1]);

    await story.import(story.edit('a', 'f', null, 'anew\n'));
    assert.deepEqual(paths(story.api.filesWithin('a', 5, { alone: true })), ['/work/f', '/work/h']);
    assert.deepEqual(counts(), [2, 1]);
  });

  it('are reviewed only as far as the marked part reaches', async () => {
    const story = new Story();
    await story.import(story.start('a'), story.subagent('a', 'a/x'));
    await story.import(
      story.edit('a/x', 'f', null, '1\n'),
      story.edit('a', 'f', '1\n', '2\n'),
      story.edit('a', 'g', null, '1\n'),
    );
    const left = () =>
      ['a', 'x'].map(
        (session) => story.api.filesWithin(session).files.filter(({ reviewed }) => !reviewed).length,
      );
    story.api.markAllReviewed({ session: 'a', alone: true }, true);
    assert.deepEqual(left(), [1, 1]);
    story.api.markAllReviewed({ session: 'x' }, true);
    assert.deepEqual(left(), [0, 0]);
    story.api.markAllReviewed({ session: 'a', paths: [['/work/g']] }, false);
    assert.deepEqual(left(), [1, 0]);
  });
});

describe("a root's files in folders", () => {
  const top = { workspace: ['/work'] };

  it('come one level at a time, folders first, with lone folders joined', async () => {
    const story = await creating(['a', 'src/b', 'src/x/y/c', 'src/x/y/d', 'src2/e']);
    assert.deepEqual(level(story, top), ['src: 3', 'src2: 1', '/work/a']);
    assert.deepEqual(level(story, top, 1), ['src: 3', '2 more']);
    assert.deepEqual(level(story, { folder: '/work/src' }), ['x/y: 2', '/work/src/b']);
    const selected = story.api.selectedFiles({ session: 'a', paths: [['/work/src']] }, 1);
    assert.deepEqual([paths(selected), selected.totals.files], [['/work/src/b'], 3]);
  });

  it('start at the workspace folder, or else at the folder that holds them all', async () => {
    const story = await creating(['src/a', 'src/ab']);
    assert.deepEqual(level(story, top), ['src: 2']);
    assert.deepEqual(level(story, { workspace: [] }), ['/work/src/a', '/work/src/ab']);
    await story.import(story.edit('a', '/tmp/notes/n', null, 'x\n'));
    assert.deepEqual(level(story, top), ['tmp/notes: 1', 'work/src: 2']);
  });

  it('follow Windows paths, also over several drives', async () => {
    const story = await creating(['src\\a', 'b'], 'C:\\work');
    const workspace = { workspace: ['c:\\work'] };
    assert.deepEqual(level(story, workspace), ['src: 1', 'C:\\work\\b']);
    await story.import(story.edit('a', 'D:\\n', null, 'x\n'));
    assert.deepEqual(level(story, workspace), ['C:\\work: 2', 'D:\\: 1']);
    assert.deepEqual(level(story, { folder: 'D:\\' }), ['D:\\n']);
    assert.deepEqual(level(await creating(['src\\a'], 'C:\\work'), workspace), ['src: 1']);
  });
});
