// Property tests search with a fixed seed and count, so that CI always tries the same cases.
// PROPERTY_SEED and PROPERTY_RUNS replace them, to search elsewhere or for longer.

function wholeNumberIn(name: string, least: number, env: NodeJS.ProcessEnv): number | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  const number = Number(text);
  if (Number.isSafeInteger(number) && number >= least) return number;
  throw new Error(`${name} must be a whole number from ${least} up, and is "${text}".`);
}

/** The seed for a sample whose size the test fixes. */
export const seedOr = (seed: number, env = process.env) =>
  wholeNumberIn('PROPERTY_SEED', -(2 ** 31), env) ?? seed;

/** The parameters for `fc.assert`. A failure prints the seed that found it. */
export const search = (defaults: { seed: number; numRuns: number }, env = process.env) => ({
  seed: seedOr(defaults.seed, env),
  numRuns: wholeNumberIn('PROPERTY_RUNS', 1, env) ?? defaults.numRuns,
});
