// The real Claude Code with and without our hooks. Its model answers at once, so this is the worst case.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, read, runClaude, write } from '../../../test/e2e/agents/support/claude';
import { cliJson } from '../../../test/support/cli';
import { built, repository } from '../../../test/support/repository';
import { sandbox } from '../../../test/support/sandbox';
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

it('runs Claude Code with and without the hooks', async function () {
  this.timeout(0);
  const [hooked, plain] = [checkout(), checkout()];
  // The hook runs on the Node that connected it.
  const { node, version } = fastestNode(hooked);
  run(node, [built('cli.js'), 'connect', 'claude-code'], { cwd: hooked.project, env: hooked.env });
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { sessionId, time } = await timedRun(hooked, round);
    const { files, unknown } = cliJson(hooked, ['files', sessionId]);
    assert.deepEqual([files.length, unknown], [(CALLS * 3) / 5, []]);
    rounds.push([time, (await timedRun(plain, round)).time]);
  }
  const [ours, without] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  const figure = {
    what: `Claude Code, ${CALLS} calls in 10,000 files, with our hooks on Node ${version} against without`,
    ratio: ours / without,
    from: `${ms(ours)} / ${ms(without)}; ${ms((ours - without) / CALLS)} a call`,
  };
  writeFileSync(join(repository, '.cache', 'bench', 'figures.json'), JSON.stringify([figure]));
});
