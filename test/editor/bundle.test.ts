import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { built } from '../support/repository';

describe("the extension host's bundle", () => {
  for (const part of ['node_modules/better-sqlite3/', 'src/ledger/', 'src/protocol/generated/']) {
    it(`leaves ${part} to the worker`, () => {
      // esbuild names each source file in a comment above its code.
      const holds = (bundle) => readFileSync(built(bundle), 'utf8').includes(`\n// ${part}`);
      assert.deepEqual([holds('extension.js'), holds('worker.js')], [false, true]);
    });
  }
});
