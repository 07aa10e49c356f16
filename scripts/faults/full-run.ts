/** Mocha loads this for `npm run faults`. It turns the counts up, and prints them afterwards as a Markdown table. */
import { run } from '../../test/e2e/faults/support/tally';

run.isLong = true;

export function mochaGlobalTeardown() {
  console.log('| Fault | Tried | Checked | Lost | Doubled |\n| --- | --- | --: | --: | --: |');
  for (const { fault, tried, checked, lost, doubled } of run.rows)
    console.log(`| ${[fault, tried, checked, lost, doubled].join(' | ')} |`);
}
