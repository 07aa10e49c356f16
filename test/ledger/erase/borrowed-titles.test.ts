import assert from 'node:assert/strict';
import { storeFilesHolding } from '../../support/store-search';
import { declare, Story } from '../story';

describe("a stored title that quotes a deleted session's first prompt", () => {
  const padded = (length) => 'Private words '.padEnd(length, 'x');

  for (const length of [15, 71, 72, 78, 79, 80, 81, 200]) {
    it(`gives way to the session's own prompt, for a prompt of ${length} characters`, async () => {
      const s = new Story();
      const title = `${padded(length).slice(0, 100)} (Branch)`;
      await s.import(s.start('a'), s.prompt('a', padded(length)), s.prompt('a', 'And more'));
      await s.import(s.start('fork', declare({ title, forkedFrom: 'a' })), s.prompt('fork', 'Another way'));
      await s.import(s.start('same', declare({ title: padded(length), forkedFrom: 'a' })));
      await s.import(s.start('cleared', declare({ title })));

      await s.api.delete('a');
      assert.deepEqual(
        ['fork', 'same', 'cleared'].map((name) => s.session(name).title),
        ['Another way', 'Untitled session', 'Untitled session'],
      );
      assert.deepEqual(storeFilesHolding(s.box.store, 'Private words'), []);
    });
  }

  it('stays where it is not borrowed', async () => {
    const s = new Story();
    const titled = (who, title) => s.start(who, declare({ title }));
    await s.import(titled('earlier', 'Fix it (again)'), s.start('a'), s.prompt('a', 'Fix it'));
    await s.import(titled('longer', 'Fix it properly'), titled('unrelated', 'Fix it'));
    await s.import(s.fork('asked', 'a'), s.prompt('asked', 'Fix it (differently)'), s.fork('renamed', 'a'));
    s.api.rename('renamed', 'Fix it (mine)');
    const titles = () => s.api.sessions().flatMap(({ nativeId, title }) => (nativeId === 'a' ? [] : title));
    const before = titles();
    await s.api.delete('a');
    assert.deepEqual(titles(), before);
  });
});
