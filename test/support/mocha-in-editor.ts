// Runs inside the extension host. It reports through files, which works alike in both editors.

import Mocha from 'mocha';
import { appendFileSync, writeFileSync } from 'node:fs';
import { format } from 'node:util';

export interface SuitePlan {
  tests: string;
  report: string;
  counts: string;
  options: Mocha.MochaOptions;
}

export async function runSuite({ tests, report, counts, options }: SuitePlan): Promise<void> {
  const print = (...args: unknown[]) => appendFileSync(report, `${format(...args)}\n`);
  Mocha.reporters.Base.consoleLog = print;
  try {
    const mocha = new Mocha({ timeout: 60_000, slow: 5000, ...options }).addFile(tests);
    const { passes, failures } = await new Promise<Mocha.Stats>((resolve) => {
      const runner = mocha.run(() => resolve(runner.stats));
    });
    writeFileSync(counts, JSON.stringify({ passes, failures }));
  } catch (error) {
    print(error);
    throw error;
  }
}
