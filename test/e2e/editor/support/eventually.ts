import { setTimeout } from 'node:timers/promises';

/** Shorter than the extension's poll, so that a watcher that misses a change fails its test. */
const PATIENCE_MS = 25_000;

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually<Result>(
  check: () => Result,
  patienceMs = PATIENCE_MS,
): Promise<Awaited<Result>> {
  const giveUpAt = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
      await setTimeout(50);
    }
  }
}
