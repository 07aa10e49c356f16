/** Entries that a released hook left in the inbox. Never change the data: a later version has to record them whole. */
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openService } from '../../src/service/service';
import { entryPath } from '../../src/store/inbox';
import { sandbox } from '../support/sandbox';
import { copyOf, RELEASED } from './answers';
import { VERSIONS } from './waiting-entries';

const FORMATS = join(RELEASED, 'waiting-entries');

describe('entries that a released hook left waiting', () => {
  it('are kept for the format that the hook writes today', () => {
    const [, format] = /\.v(\d+)\.\w+$/.exec(entryPath(sandbox().store, 'hook', '0'));
    assert.ok(readdirSync(FORMATS).includes(`format-${format}`));
  });

  for (const format of readdirSync(FORMATS)) {
    it(`in ${format} are recorded with their bytes`, async () => {
      const { store } = copyOf(join(FORMATS, format));
      const now = parseInt(readdirSync(store.inbox).find((name) => name.includes('.hook.'))) / 1000 + 60_000;
      const api = openService(store, () => now);
      try {
        assert.deepEqual([(await api.sync()).warnings, readdirSync(store.inbox)], [[], []]);
        const bytesOf = (key) => Buffer.from(api.fileState(key).bytes);
        const recorded = api
          .files('waiting')
          .files.map((file) => [
            basename(file.path),
            [file.changes, bytesOf(file.beforeKey), bytesOf(file.afterKey)],
          ]);
        const made = Object.entries(VERSIONS).map(([name, all]) => [
          name,
          [all.length - 1, all[0], all.at(-1)],
        ]);
        assert.deepEqual(Object.fromEntries(recorded), Object.fromEntries(made));
      } finally {
        api.close();
      }
    });
  }
});
