import assert from 'node:assert/strict';
import { at, capture, declare, Story } from '../story';

describe('an archived session', () => {
  let s: Story;
  const later = { time: at(7200) };
  const archived = () => s.api.sessions().flatMap((each) => (each.archived ? each.nativeId : []));
  beforeEach(async () => {
    s = new Story();
    await s.import(s.start('a'), s.subagent('a', 'a/one'), s.subagent('a', 'a/two'));
  });

  const fileChanges = [{ path: 'f', change: 'created' }];
  const work = {
    'a prompt': () => s.prompt('a', 'More', later),
    'a call': () => s.call('a', 'c', 'Bash', {}, later),
    'a change': () => s.edit('a', 'f', null, 'f\n', later),
    'a call that ends with a change': () => s.result('a', 'c', 'Write', {}, { ...later, fileChanges }),
    "a new subagent's change": () => s.edit('a/new', 'f', null, 'f\n', later),
  };
  for (const [what, event] of Object.entries(work)) {
    it(`comes back with ${what}`, async () => {
      s.api.archive('a', true);
      assert.deepEqual(s.api.lineages({ limit: 9 }).lineages, []);
      await s.import(event());
      assert.deepEqual([archived(), s.api.lineages({ limit: 9 }).lineages.length], [[], 1]);
    });
  }

  it('stays hidden when it is only opened, labelled or ended, and for old or repeated work', async () => {
    const ahead = s.prompt('a', 'From a clock that runs ahead', later);
    await s.import(ahead);
    s.api.archive('a', true);
    await s.import(
      ahead,
      s.edit('a', 'f', null, 'f\n'),
      s.start('a', { ...later, trigger: 'resume', ...declare({ title: 'Named' }) }),
      s.result('a', 'c', 'Bash', {}, later),
      { ...s.end('a'), ...later },
    );
    assert.deepEqual(archived(), ['a', 'one', 'two']);
  });

  it('restores those above it, and none that was archived beside or below it', async () => {
    for (const name of ['a', 'one', 'two']) s.api.archive(name, true);
    await s.import(s.prompt('a/one', 'More', later));
    assert.deepEqual(archived(), ['two']);
    await s.import(s.prompt('a', 'More', later));
    assert.deepEqual(archived(), ['two']);
  });

  it('does not restore its legacy parent', async () => {
    s.history(s.prompt('old', 'Past'), s.prompt('old/kid', 'Errand'));
    s.api.archive('old', true);
    s.history(s.prompt('old/kid', 'More', later));
    assert.deepEqual(archived(), ['old']);
  });

  it('comes back for work after its agent archived it, however late both are recorded', async () => {
    await s.hook(s.start('a', { trigger: 'resume', ...capture({ lifecycle: 'archive' }) }));
    assert.equal(s.session('a').archived, true);
    await s.hook(s.prompt('a', 'More'));
    assert.deepEqual(archived(), []);
  });
});
