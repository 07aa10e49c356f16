import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { matchesLockFile } from '../../scripts/lib/dependencies.mjs';
import { sandbox } from '../support/sandbox';

describe('deciding whether to install the dependencies', () => {
  function matches(installed) {
    const { project } = sandbox();
    const packages = {
      '': {},
      'node_modules/a': { version: '1.0.0' },
      'node_modules/b': { version: '2.0.0', optional: true },
    };
    writeFileSync(join(project, 'package-lock.json'), JSON.stringify({ packages }));
    for (const [name, version] of Object.entries(installed)) {
      mkdirSync(join(project, 'node_modules', name), { recursive: true });
      writeFileSync(join(project, 'node_modules', name, 'package.json'), JSON.stringify({ version }));
    }
    return matchesLockFile(project);
  }

  it('installs on a fresh clone', () => assert.equal(matches({}), false));
  it('installs over another version', () => assert.equal(matches({ a: '1.0.1' }), false));
  it("does not miss other platforms' packages", () => assert.equal(matches({ a: '1.0.0' }), true));
});
