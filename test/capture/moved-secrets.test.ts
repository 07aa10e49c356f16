import assert from 'node:assert/strict';
import { findChanges, watchPaths } from '../../src/capture/watch-paths';
import { HUSH } from '../support/made-up-secrets';
import { storeFilesHolding } from '../support/store-search';
import { onPosix, repository } from './workplace';

onPosix('a secret under two names in one call', () => {
  for (const [command, name] of [
    ['mv draft .npmrc', 'draft'],
    ['mv draft .env', 'draft'],
    ['mv .env plain; echo more >> plain', 'plain'],
    ['echo more >> .env; cp .env copy', 'copy'],
  ]) {
    it(`has its contents under neither: ${command}`, async () => {
      const w = repository({ '.env': `A=${HUSH}\n`, draft: `password ${HUSH}\n` });
      await w.shell('a', command);
      assert.ok((await w.changes()).find(([changed]) => changed === name).includes('<excluded>'));
      await w.shell('a', 'ls');
      assert.deepEqual(storeFilesHolding(w.store, HUSH), []);
    });
  }

  it('has its contents under neither when an edit moves it', () => {
    const w = repository({ draft: HUSH });
    const [from, to] = [w.file('draft'), w.file('.env')];
    const rules = { maxFileBytes: 100, withhold: (path) => (path === to ? 'excluded' : undefined) };
    const watch = watchPaths([from, to], rules, { [to]: from });
    w.run('mv draft .env');
    assert.deepEqual(
      findChanges(watch, [], rules).map(({ before, after }) => [
        before.reason ?? before.kind,
        after.reason ?? after.kind,
      ]),
      [
        ['excluded', 'absent'],
        ['absent', 'excluded'],
      ],
    );
  });
});
