// Mocha loads this for every test file. An `afterEach` in a helper would not do: in a parallel run it holds only for
// the first file that imports the helper.

const steps: (() => unknown)[] = [];

/** Runs `step` when the current test has ended, however it ended. The last one given runs first. */
export function whenTestEnds(step: () => unknown): void {
  steps.push(step);
}

export const mochaHooks = {
  async afterEach() {
    for (let step = steps.pop(); step; step = steps.pop()) await step();
  },
};
