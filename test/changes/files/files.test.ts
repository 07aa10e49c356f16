import assert from 'node:assert/strict';
import { at, capture, Story } from '../../ledger/story';

describe('Files Changed', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));

  it('lists each file once with every origin, and none of them under a fork', async () => {
    await s.import(
      s.start('a'),
      s.prompt('a', 'Root'),
      s.subagent('a', 'a/kid', 'Kid'),
      s.subagent('a/kid', 'a/grandkid', 'Grandkid'),
    );
    await s.import(
      s.edit('a', 'x', '1\n', '2\n'),
      s.edit('a/kid', 'x', '2\n', '3\n'),
      s.edit('a/grandkid', 'x', '3\n', '3\n4\n'),
    );
    await s.import(s.edit('a/grandkid', 'y', null, 'new\n'), s.fork('b', 'a'));
    assert.deepEqual(s.files('grandkid'), ['modified /work/x +2 -1 exact', 'added /work/y +1 -0 exact']);
    assert.deepEqual(
      s.api.files('a').files[0].origins.map(({ title, edge }) => [title, edge]),
      [
        ['Root', null],
        ['Kid', 'task_spawn'],
        ['Grandkid', 'task_spawn'],
      ],
    );
    assert.deepEqual(s.files('b'), []);
  });

  it('tells absent, empty and unknown apart', async () => {
    await s.import(
      s.edit('a', 'empty', null, ''),
      s.edit('a', 'gone', 'x\n', null),
      s.edit('a', 'unknown', undefined, 'x\n'),
    );
    assert.deepEqual(s.files('a'), [
      'added /work/empty +0 -0 exact',
      'deleted /work/gone +0 -1 exact',
      'modified /work/unknown ? exact',
    ]);
    assert.equal(s.show('a', '/work/empty', 'after'), '');
    assert.throws(() => s.show('a', '/work/empty', 'before'), /absent/);
    assert.throws(() => s.show('a', '/work/unknown', 'before'), /unknown: the agent did not report/);
  });

  it('calls a file that is back as it was reverted, but never one it cannot see', async () => {
    await s.import(
      s.edit('a', 'x', '1', '2'),
      s.edit('a', 'x', '2', '1'),
      s.edit('a', 'y', null, '1'),
      s.edit('a', 'y', '1', null),
    );
    await s.import(s.edit('a', 'z', undefined, undefined));
    assert.deepEqual(
      s.api.files('a').files.map(({ status }) => status),
      ['reverted', 'reverted', 'modified'],
    );
  });

  it('remarks on a change of line endings alone, and on binary files', async () => {
    await s.import(
      s.edit('a', 'x', 'a\nb\n', 'a\r\nb\r\n'),
      s.edit('a', 'y', '\0a', '\0b'),
      s.edit('a', 'z', 'a\r\n', 'b\r\n'),
    );
    assert.deepEqual(
      s.api.files('a').files.map(({ remark }) => remark),
      ['line-endings', 'binary', null],
    );
  });

  it('orders changes by their time, whatever order they arrive in', async () => {
    await s.import([s.edit('a', 'x', '1', '2'), s.edit('a', 'x', '2', '3')].reverse());
    assert.deepEqual([s.show('a', '/work/x', 'before'), s.show('a', '/work/x', 'after')], ['1', '3']);
  });

  it('orders changes with the same time by their contents', async () => {
    const story = new Story();
    const time = { time: at(1) };
    await story.import(story.edit('a', 'f', '2', '3', time), story.edit('a', 'f', '1', '2', time));
    assert.deepEqual([story.show('a', '/work/f', 'before'), story.show('a', '/work/f', 'after')], ['1', '3']);
  });

  it('changes nothing when the same events are imported again', async () => {
    const events = [
      s.start('a'),
      s.prompt('a', 'Go'),
      s.subagent('a', 'a/kid'),
      s.edit('a/kid', 'x', '1', '2'),
      s.fork('b', 'a'),
      s.end('a'),
    ];
    await s.import(...events);
    const revision = s.context.ledger.revision();
    s.reopen();
    await s.import(...events);
    assert.equal(s.context.ledger.revision(), revision);
  });

  it("reads evidence through a session: its own and its descendants' only", async () => {
    await s.import(s.start('a'), s.subagent('a', 'a/left'), s.subagent('a', 'a/right'), s.fork('b', 'a'));
    await s.import(s.edit('a', 'mine', '1', '2'), s.edit('a/left', 'theirs', '1', '2'));
    const [mine, theirs] = s.api.files('a').files.map((file) => file.afterKey);
    assert.equal(s.api.fileState({ ...theirs, session: 'a' }).kind, 'bytes');
    assert.equal(s.api.fileState({ ...theirs, session: 'left' }).kind, 'bytes');
    for (const key of [
      { ...mine, session: 'left' },
      { ...theirs, session: 'right' },
      { ...mine, session: 'b' },
      { ...mine, session: null },
    ]) {
      assert.throws(() => s.api.fileState(key), /not, or no longer, part of this session/);
    }
    assert.throws(() => s.show('right', '/work/theirs', 'after'), /Neither this session nor a descendant/);
  });

  it('shows a root in the workspaces it worked in or changed, newest first and in pages', async () => {
    await s.import(s.start('a'), s.edit('a', '/elsewhere/deep/x', '1', '2'), s.start('b'));
    s.cwd = '/workshop';
    await s.import(s.start('c'));
    const roots = (folders, limit = 9) =>
      s.api.roots({ folders, limit }).roots.map(({ session }) => session.nativeId);
    assert.deepEqual(
      [roots(['/work']), roots(['/elsewhere']), roots(['/workshop/']), roots(undefined, 2)],
      [['b', 'a'], ['a'], ['c'], ['c', 'b']],
    );
    assert.deepEqual(
      [2, 3].map((limit) => s.api.roots({ limit }).more),
      [true, false],
    );
  });

  it('finds the same roots in a crowded workspace as in a sparse one, and a root without a folder in both', async () => {
    await s.import(Array.from({ length: 2000 }, (_, index) => s.start(`crowd${index}`)));
    s.cwd = '/workshop/\u{1F600}';
    await s.import(s.start('apart'), s.start('nowhere', { session: { id: 'nowhere' } }));
    const roots = (folder) =>
      s.api.roots({ folders: [folder], limit: 3 }).roots.map(({ session }) => session.nativeId);
    assert.deepEqual(['/work', '/workshop', '/new'].map(roots), [
      ['nowhere', 'crowd1999', 'crowd1998'],
      ['nowhere', 'apart'],
      ['nowhere'],
    ]);
  });

  it('honours the capture extension from our hook alone', async () => {
    const bytes = (content) => ({ kind: 'bytes', base64: btoa(content) });
    const seen = (path) =>
      s.edit(
        'a',
        path,
        undefined,
        undefined,
        capture({
          change: {
            claim: 'observed',
            since: at(0),
            before: bytes('1\n'),
            after: bytes('2\n'),
          },
        }),
      );
    await s.hook(seen('/work/hooked'));
    await s.import(seen('/work/imported'));
    assert.deepEqual(s.files('a'), [
      'modified /work/hooked +1 -1 observed',
      'modified /work/imported ? exact',
    ]);
  });
});
