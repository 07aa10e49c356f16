import assert from 'node:assert/strict';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import { realpathSync } from 'node:fs';
import { sandbox } from '../support/sandbox';

describe('test isolation', () => {
  it('gives mocha itself a temporary home', () => {
    assert.match(basename(dirname(homedir())), /^lineage-/);
    assert.equal(dirname(dirname(homedir())), realpathSync.native(tmpdir()));
  });

  it("keeps the test process's variables from children", () => {
    process.env.AGENT_LINEAGE_HOME = homedir();
    const box = sandbox();
    delete process.env.AGENT_LINEAGE_HOME;
    assert.equal(box.env.AGENT_LINEAGE_HOME, undefined);
    assert.equal(dirname(box.store.root), box.home);
  });
});
