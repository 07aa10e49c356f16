// The store's size with the editor closed, against the same store after a command has drained its inbox.
import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { cliJson } from '../../test/support/cli';
import { sandbox } from '../../test/support/sandbox';
import { connectWith, hookOf } from './recorder';
import { type Figure, megabytes, progress } from './report';
import { sourceText } from './source-files';
import { diskUse } from './timing';

const WORKLOADS = [
  { what: '2,000 edits to 20 files of 20 KB', edits: 2000, files: 20, bytes: 20_000 },
  { what: '10 edits to a file of 15 MiB', edits: 10, files: 1, bytes: 15 * 1024 * 1024 },
];
/** Longer than the recorder waits for the hooks to fall quiet, with time to drain. */
const PAUSE_MS = 20_000;

export async function benchBacklog() {
  const figures: Figure[] = [];
  for (const workload of WORKLOADS)
    for (const canDrain of [true, false]) figures.push(await measure(workload, canDrain));
  return figures;
}

async function measure({ what, edits, files, bytes }, canDrain: boolean): Promise<Figure> {
  const how = canDrain ? 'with the recorder' : 'with the recorder off';
  progress(`${what}, ${how}`);
  // This Node can open the ledger.
  const box = connectWith(process.execPath, sandbox(), { residentRecorder: canDrain });
  const hook = hookOf(box);
  const pathOf = (index: number) => join(box.project, `file${index % files}.ts`);
  // The programs would flatter the ratio on both its sides.
  const recorded = () => diskUse(box.store.root) - diskUse(box.store.bin);
  for (let index = 0; index < files; index++) writeFileSync(pathOf(index), sourceText(index, bytes));

  let peak = 0;
  hook('SessionStart', { source: 'startup' });
  for (let index = 0; index < edits; index++) {
    const call = { tool_name: 'Edit', tool_use_id: `e${index}`, tool_input: { file_path: pathOf(index) } };
    hook('PreToolUse', call);
    appendFileSync(pathOf(index), `// edit ${index}\n`);
    hook('PostToolUse', call);
    if (index % 100 === 0 || edits < 100) peak = Math.max(peak, recorded());
  }
  if (canDrain) await setTimeout(PAUSE_MS);
  const closed = recorded();
  const { store } = cliJson(box, ['doctor']);
  assert.deepEqual([store.receipts, store.waiting], [edits, 0]);
  return {
    what: `${what}, ${how}`,
    ratio: closed / recorded(),
    atMost: canDrain ? 2 : undefined,
    from: `${megabytes(closed)} / ${megabytes(recorded())}; at most ${megabytes(Math.max(peak, closed))}`,
  };
}
