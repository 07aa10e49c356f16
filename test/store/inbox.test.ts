import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deliver, listEntries } from '../../src/store/inbox';
import { sandbox } from '../support/sandbox';

describe('the inbox', () => {
  it("names the hook's entries so that a version which reads only formats 1 and 2 leaves them waiting", () => {
    const { store } = sandbox();
    mkdirSync(store.root);
    assert.match(deliver(store, 'hook', ['{}']).path, /\.hook\.v3\.bin$/);
    assert.match(deliver(store, 'received', ['{}']).path, /\.received\.v1\.jsonl$/);
  });

  it("lists the hook's entries of all formats in the order of their delivery", () => {
    const { store } = sandbox();
    mkdirSync(store.root);
    const current = basename(deliver(store, 'hook', ['{}']).path);
    const [earlier, later] = ['0-a.hook.v1.jsonl', '9-a.hook.v2.jsonl'];
    for (const name of [earlier, later]) writeFileSync(join(store.inbox, name), '{}\n');
    assert.deepEqual(
      listEntries(store).map(({ path }) => basename(path)),
      [earlier, current, later],
    );
  });
});
