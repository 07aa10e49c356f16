import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { search } from '../support/properties';
import { repository } from '../support/repository';
import { sandbox } from '../support/sandbox';

describe('the seed and count of a property test', () => {
  const defaults = { seed: 3, numRuns: 40 };

  it('are fixed unless the environment gives others', () => {
    assert.deepEqual(search(defaults, {}), defaults);
    assert.deepEqual(search(defaults, { PROPERTY_SEED: '0' }), { seed: 0, numRuns: 40 });
    assert.deepEqual(search(defaults, { PROPERTY_SEED: '', PROPERTY_RUNS: '9' }), { seed: 3, numRuns: 9 });
  });

  it('are refused if they would try nothing', () => {
    for (const PROPERTY_RUNS of ['0', 'many', '1.5'])
      assert.throws(() => search(defaults, { PROPERTY_RUNS }), /PROPERTY_RUNS must be a whole number/);
  });

  it('outlast the emptying of the environment', () => {
    const script = `JSON.stringify(require('./test/support/properties').search({ seed: 1, numRuns: 1 }))`;
    const args = ['--require=tsx/cjs', '--require=./test/support/isolate.ts', '-p', script];
    const env = { ...sandbox().env, PROPERTY_SEED: '-7', PROPERTY_RUNS: '500' };
    const printed = execFileSync(process.execPath, args, { cwd: repository, env, encoding: 'utf8' });
    assert.deepEqual(JSON.parse(printed), { seed: -7, numRuns: 500 });
  });
});
