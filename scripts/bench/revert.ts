// A revert of one command that changed many files, and of one that changed four times as many.
import assert from 'node:assert/strict';
import { repository } from '../../test/capture/workplace';
import { type Figure, ms, progress } from './report';
import { timed } from './timing';

async function timeToRevert(count: number) {
  progress(`reverting ${count} files`);
  const files = Array.from({ length: count }, (_, at) => [`d${at % 50}/f${at}`, `line of file ${at}\n`]);
  const w = repository(Object.fromEntries(files));
  await w.shell('a', 'for file in d*/*; do echo "added to $file" >> $file; done');
  await w.sync();
  const time = timed(() => w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, [])));
  // A revert that refused would be fast too.
  for (const [name, text] of files) assert.equal(w.onDisk(name), text);
  return time;
}

export async function benchRevert(): Promise<Figure[]> {
  const [few, many] = [await timeToRevert(625), await timeToRevert(2500)];
  return [
    {
      what: 'Revert, 2,500 files against 625',
      ratio: many / few,
      atMost: 5,
      from: `${ms(many)} / ${ms(few)}`,
    },
  ];
}
