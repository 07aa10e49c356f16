// The real Claude Code with and without our hooks. Its model answers at once, so this is the worst case.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, read, runClaude, write } from '../../../test/e2e/agents/support/claude';
import { cliJson } from '../../../test/support/cli';
import { repository } from '../../../test/support/repository';
import { sandbox } from '../../../test/support/sandbox';
import { connectWith } from '../recorder';
import { ms } from '../report';
import { sourcePath, writeSourceTree } from '../source-files';
import { fastestNode, median, run } from '../timing';

const ROUNDS = 5;
const CALLS = 50;

function checkout() {
  const box = sandbox();
  writeSourceTree(box.project, 10_000);
  for (const args of ['init -q', 'add -A', '-c gc.auto=0 commit -qm Start'])
    run('git', args.split(' '), { cwd: box.project, env: box.env });
  return box;
}

/** Of every five calls, two read, two write and one is a command that changes a file. */
function callOf({ project }, round: number, index: number) {
  const existing = join(project, sourcePath(index));
  if (index % 5 === 4) return bash(`echo '// ${round}' >> ${sourcePath(index)}`);
  return index % 5 < 2 ? read(existing) : write(join(project, `new-${round}-${index}.ts`), `// ${index}\n`);
}

async function timedRun(box, round: number) {
  const script = { Begin: Array.from({ length: CALLS }, (_, index) => callOf(box, round, index)) };
  const start = performance.now();
  const { sessionId } = await runClaude(box, { prompt: 'Begin', script });
  return { sessionId, time: performance.now() - start };
}

it('runs Claude Code with the recorder, with the one-shot hook and without hooks', async function () {
  this.timeout(0);
  const [resident, oneShot, plain] = [checkout(), checkout(), checkout()];
  const { node, version } = fastestNode(resident);
  connectWith(node, resident);
  connectWith(node, oneShot, { residentRecorder: false });
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const times = [];
    for (const box of [resident, oneShot, plain]) {
      const { sessionId, time } = await timedRun(box, round);
      times.push(time);
      if (box === plain) continue;
      const { files, unknown } = cliJson(box, ['files', sessionId]);
      assert.deepEqual([files.length, unknown], [(CALLS * 3) / 5, []]);
    }
    rounds.push(times);
  }
  const [ours, alone, without] = [0, 1, 2].map((side) => median(rounds.map((round) => round[side])));
  const what = `Claude Code, ${CALLS} calls in 10,000 files, on Node ${version}`;
  const againstNone = (how: string, time: number) => ({
    what: `${what}: ${how} against no hooks`,
    ratio: time / without,
    from: `${ms(time)} / ${ms(without)}; ${ms((time - without) / CALLS)} a call`,
  });
  const figures = [
    againstNone('the recorder', ours),
    againstNone('the one-shot hook', alone),
    {
      what: `${what}: time added by the recorder against the one-shot hook`,
      ratio: (ours - without) / (alone - without),
      atMost: 0.3,
      from: `${ms(ours - without)} / ${ms(alone - without)}`,
    },
  ];
  writeFileSync(join(repository, '.cache', 'bench', 'figures.json'), JSON.stringify(figures));
});
