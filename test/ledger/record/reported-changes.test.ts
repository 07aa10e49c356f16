import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { validateStream } from '../../../src/protocol/validate-stream';
import { saveUpload } from '../../../src/store/uploads';
import { search } from '../../support/properties';
import { storeFilesHolding } from '../../support/store-search';
import { Events, lines, Story, text } from '../story';

const image = (members) => ({ id: 'image', kind: 'attachment', mediaType: 'image/png', ...members });
const words = (members) => ({ id: 'words', kind: 'text', mediaType: 'text/plain', ...members });

describe('changes that a producer reports', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));
  const created = (path, after) =>
    s.event('file.changed', 'a', { changes: [{ path, operation: 'create', agentCaused: true, after }] });
  const paths = (session = 'a') => s.api.files(session).files.map(({ path }) => path);
  const moved = (session, members) =>
    s.event('workspace.change.after', session, { workspace: { kind: 'cwd', change: members } });

  it('take their contents from all eight kinds of part', async () => {
    const ref = saveUpload(s.box.store, Buffer.from([137, 0, 255]));
    const withheld = [
      { selection: 'body', gap: { reason: 'failed' } },
      { selection: 'metadata', size: 0 },
      { selection: 'omit' },
    ];
    const parts = [
      text('hi'),
      image({ selection: 'body', body: { ref } }),
      ...withheld.flatMap((each) => [words(each), image(each)]),
    ];
    await s.import(parts.map((part, index) => created(`${index}`, part)));
    assert.deepEqual(
      s.api.files('a').files.map(({ after }) => after.reason ?? after.size),
      [2, 3, 'not-reported', 'not-reported', 'withheld', 'withheld', 'withheld', 'withheld'],
    );
  });

  it('can name an upload again, and can name no other file', async () => {
    const ref = saveUpload(s.box.store, Buffer.from('picture'));
    writeFileSync(join(s.box.store.root, 'other'), 'private');
    await s.import(created('first', image({ selection: 'body', body: { ref } })));
    assert.deepEqual(readdirSync(s.box.store.uploads), []);
    await s.import(
      [ref, '../other'].map((each, index) =>
        created(`later${index}`, image({ selection: 'body', body: { ref: each } })),
      ),
    );
    assert.equal(s.show('a', '/work/later0', 'after'), 'picture');
    assert.throws(() => s.show('a', '/work/later1', 'after'), /unknown/);
  });

  it('get a receipt without contents past the size limit', async () => {
    const limit = 16 * 1024 * 1024;
    await s.import(created('over', text('x'.repeat(limit + 1))), created('under', text('x'.repeat(limit))));
    assert.deepEqual(
      s.api.files('a').files.map(({ after }) => after.reason ?? after.size),
      ['too-large', limit],
    );
  });

  it('have one absolute spelling, in the style of their own machine', async () => {
    await s.import(['./src/../a', 'file:///work/b%20c', '/work//d'].map((path) => created(path, text(''))));
    assert.deepEqual(paths(), ['/work/a', '/work/b c', '/work/d']);
    s.cwd = 'c:\\Work';
    await s.import(
      ['src/x', 'C:/Work/src/x', 'file:///c%3A/Work/src/x', 'file://host/share/y'].map((path) =>
        s.edit('w', path, '1', '2'),
      ),
    );
    assert.deepEqual(paths('w'), ['C:\\Work\\src\\x', '\\\\host\\share\\y']);
  });

  it("take Windows' other spellings, and no folder from this machine", async () => {
    s.cwd = 'C:\\Work';
    const spellings = ['\\\\?\\C:\\Work\\x', 'c:x', '//host/share/y', '\\\\?\\UNC\\host\\share\\y', 'd:z'];
    await s.import([...spellings, 'file:///a%2Fb'].map((path) => s.edit('w', path, '1', '2')));
    assert.deepEqual(paths('w').sort(), ['C:\\Work\\x', 'D:z', '\\\\host\\share\\y', 'file:///a%2Fb']);
  });

  it('resolve against the folder that applied at the time, and never against a proposed one', async () => {
    await s.import(s.start('a'));
    s.cwd = undefined;
    const proposal = { ...moved('a', { cwd: '/proposed' }), type: 'workspace.change.before' };
    const early = s.edit('a', 'x', '1', '2');
    await s.import(
      early,
      proposal,
      s.edit('a/kid', 'y', '1', '2'),
      moved('a', { cwd: 'sub' }),
      s.edit('a', 'x', '1', '2'),
      early,
    );
    assert.deepEqual(paths(), ['/work/sub/x', '/work/x', '/work/y']);
  });

  it('stay relative when no folder was ever named', async () => {
    s.cwd = undefined;
    await s.import(s.edit('a', 'x', '1', '2'));
    assert.deepEqual(paths(), ['x']);
  });

  it('are unattributed without a session or with agentCaused false, and open no epoch', async () => {
    const watched = s.edit('a', 'x', '1', '2');
    watched.changes[0].agentCaused = false;
    await s.import(watched, s.edit(undefined, '/work/y', '1', '2'), s.edit(undefined, '/far/z', '1', '2'));
    assert.deepEqual([paths(), s.lineage()], [[], ['a root, legacy']]);
    const { files } = s.api.unattributed(['/work']);
    assert.deepEqual(
      files.map(({ path, origins, attribution }) => [path, origins, attribution]),
      [
        ['/work/x', [], null],
        ['/work/y', [], null],
      ],
    );
    assert.equal(s.api.fileState(files[0].afterKey).kind, 'bytes');
  });

  for (const reversed of [false, true]) {
    it(`are one receipt when reported both ways, with the ${reversed ? 'file event' : 'call'} first`, async () => {
      const call = s.call('a', 'c1', 'Edit');
      const fileChanges = [{ path: 'x', change: 'modified', before: text('1') }];
      const both = [
        s.result('a', 'c1', 'Edit', {}, { fileChanges }),
        s.edit('a', '/work/x', undefined, '2', { parentEventId: call.id }),
      ];
      await s.import(call, reversed ? both.toReversed() : both, both);
      const [change, ...others] = s.api.changes('a', { path: '/work/x', imported: false });
      assert.deepEqual([change.tool, change.added, change.removed, others], ['Edit', 1, 1, []]);
    });
  }

  it('are two receipts when two calls made them, or their contents differ', async () => {
    const fileChanges = [{ path: 'x', change: 'modified', before: text('1'), after: text('2') }];
    const other = s.call('a', 'c2', 'Edit');
    await s.import(
      s.result('a', 'c1', 'Edit', {}, { fileChanges }),
      other,
      s.edit('a', 'x', undefined, undefined, { parentEventId: other.id }),
    );
    await s.import(s.edit('a', 'x', '2', '3'));
    assert.equal(s.api.files('a').files[0].changes, 3);
  });

  it('show a move as one renamed file', async () => {
    const move = (id, previousPath, path, before, after) =>
      s.result(
        'a',
        id,
        'Move',
        {},
        { fileChanges: [{ path, previousPath, change: 'moved', before: text(before), after: text(after) }] },
      );
    await s.import(move('c1', 'old', 'between', '1\n', '1\n'), move('c2', 'between', 'new', '1\n', '1\n2\n'));
    assert.deepEqual(s.files('a'), ['renamed /work/new +1 -0 exact']);
    assert.equal(s.api.files('a').files[0].previousPath, '/work/old');
  });

  it('gain contents from a richer view of their event, and lose none to a poorer one', async () => {
    const rich = s.edit('a', 'x', '1\n', '2\n');
    const poor = {
      ...rich,
      changes: [{ ...rich.changes[0], before: words({ selection: 'omit' }), after: undefined }],
    };
    await s.import(poor);
    assert.deepEqual(s.files('a'), ['modified /work/x ? exact']);
    await s.import(rich, poor, { ...rich, changes: [{ ...rich.changes[0], after: text('another story') }] });
    assert.deepEqual(
      [s.files('a'), s.api.files('a').files[0].changes],
      [['modified /work/x +1 -1 exact'], 1],
    );
    assert.deepEqual(storeFilesHolding(s.box.store, 'another story'), []);
  });

  it('show what a create overwrote, whichever of its views comes first', async () => {
    const viewsOf = (path) => {
      const rich = s.edit('a', path, 'old', 'new');
      rich.changes[0].operation = 'create';
      return [rich, { ...rich, changes: [{ ...rich.changes[0], before: words({ selection: 'omit' }) }] }];
    };
    await s.import(viewsOf('x'), viewsOf('y').toReversed());
    assert.deepEqual(s.files('a'), ['modified /work/x +1 -1 exact', 'modified /work/y +1 -1 exact']);
  });

  it('leave no model traffic or tool output in the ledger', async () => {
    const items = [{ id: 'm', role: 'tool', parts: [text('confidential output')] }];
    const request = { items, model: { id: 'm', provider: 'p' }, attempt: { id: 'x', number: 1 }, params: {} };
    await s.import(
      s.result('a', 'c', 'Write', { content: 'confidential output' }, { items }),
      s.event('model.request.before', 'a', request),
    );
    assert.deepEqual(storeFilesHolding(s.box.store, 'confidential output'), []);
  });

  it('accept a leap second', async () => {
    await s.import(s.edit('a', 'x', '1', '2', { time: '2016-12-31T23:59:60Z' }));
    assert.equal(s.session('a').startedAt, '2016-12-31T23:59:59.000Z');
  });
});

describe('event lineage in the ledger', () => {
  const name = fc.constantFrom('p', 'q', 'r', 's', 't');
  const drafts = fc.array(
    fc.record({
      id: name,
      parentEventId: fc.option(name, { nil: undefined }),
      type: fc.constantFrom('task.change.before', 'task.change.after'),
      task: fc.record({
        id: fc.constantFrom('1', '2'),
        operation: fc.constantFrom('create', 'update'),
        change: fc.constantFrom({}, { done: true }),
      }),
    }),
    { minLength: 4, maxLength: 12 },
  );

  it('gives the verdicts of `validate`, also with a restart after every event', async () => {
    const s = new Story();
    const property = fc.property(drafts, async (list) => {
      const source = `urn:run:${s.count}`;
      const events = list.map((draft) => s.event(draft.type, 'a', { ...draft, source }));
      const expected = [];
      for await (const { problems } of validateStream([Buffer.from(lines(events))], {}))
        expected.push(...problems);
      const found = [];
      for (const [index, event] of events.entries()) {
        found.push(...(await s.tryImport(event)).map(({ rule }) => [index + 1, rule]));
        s.reopen();
      }
      assert.deepEqual(
        found,
        expected.map(({ line, rule }) => [line, rule]),
      );
    });
    await fc.assert(property, search({ seed: 3, numRuns: 25 }));
  });

  it('is not changed by duplicates', async () => {
    const e = new Events();
    const fileChanges = [{ path: 'x', change: 'modified', before: text('2'), after: text('3') }];
    const events = [
      e.start('a'),
      e.prompt('a', 'Go'),
      ...e.subagent('a', 'a/kid'),
      e.edit('a/kid', 'x', '1', '2'),
      e.result('a', 'c', 'Edit', {}, { fileChanges }),
      e.edit('a', 'x', '2', '3'),
      e.edit('b', 'y', null, '1'),
      e.fork('c', 'a'),
      e.end('a'),
    ];
    const outcome = async (stream) => {
      const s = new Story();
      await s.import(stream);
      return s.api.sessions().map((session) => [session, s.api.files(session.id)]);
    };
    const expected = await outcome(events);
    const repeats = fc.array(fc.array(fc.nat(), { maxLength: 3 }), {
      minLength: events.length,
      maxLength: events.length,
    });
    const property = fc.property(repeats, async (picks) => {
      const stream = events.flatMap((event, index) => [
        event,
        ...picks[index].map((pick) => events[pick % (index + 1)]),
      ]);
      assert.deepEqual(await outcome(stream), expected);
    });
    await fc.assert(property, search({ seed: 4, numRuns: 20 }));
  });
});
