// Mocha loads this for every test file. An `afterEach` in a helper would not do: in a parallel run it holds only for
// the first file that imports the helper.

import { endRecorders } from '../../scripts/lib/recorders.mjs';
import { scratchFolders } from '../../scripts/lib/scratch.mjs';

const steps: (() => unknown)[] = [];
/** The sandboxes that were there before the current test. A whole suite may share one. */
let earlier = new Set<string>();

/** Runs `step` when the current test has ended, however it ended. The last one given runs first. */
export function whenTestEnds(step: () => unknown): void {
  steps.push(step);
}

export const mochaHooks = {
  beforeEach() {
    earlier = new Set(scratchFolders());
  },
  async afterEach() {
    for (let step = steps.pop(); step; step = steps.pop()) await step();
    // A serial run removes its sandboxes only at its end, and would collect hundreds of recorders until then.
    endRecorders(scratchFolders().filter((dir) => !earlier.has(dir)));
  },
};
