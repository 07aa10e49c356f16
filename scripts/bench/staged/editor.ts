// Runs inside the extension host, with both views open.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../../../test/e2e/editor/support/eventually';
import {
  access,
  closeTabs,
  project,
  record,
  rowAt,
  run,
  runAndAccept,
} from '../../../test/e2e/editor/support/window';
import { built, repository } from '../../../test/support/repository';
import { type Figure, megabytes, ms } from '../report';

const AIM_MS = 50;
const IDLE_MS = 60_000;
const SETTLE_MS = 3000;
const exchanged = (name: string) => join(repository, '.cache', 'bench', name);
const figures: Figure[] = [];

async function measureStall(what: string, work: () => Promise<unknown>) {
  await setTimeout(SETTLE_MS);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  const start = performance.now();
  delays.enable();
  await work();
  const took = performance.now() - start;
  // The views redraw after the work has returned.
  await setTimeout(SETTLE_MS);
  delays.disable();
  const stall = delays.max / 1e6;
  const from = `${ms(stall)} / ${AIM_MS} ms, in ${ms(took)}`;
  figures.push({ what: `Longest stall, ${what}`, ratio: stall / AIM_MS, atMost: 1, from });
}

async function runCommandLine(args: string[], input: string) {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const stdio = [openSync(exchanged(input), 'r'), 'ignore', 'ignore'];
  assert.deepEqual(await once(spawn(process.execPath, [built('cli.js'), ...args], { env, stdio }), 'exit'), [
    0,
    null,
  ]);
}

async function idleCost() {
  await setTimeout(10_000);
  const start = process.cpuUsage();
  await setTimeout(IDLE_MS);
  const { user, system } = process.cpuUsage(start);
  return { time: (user + system) / 1000, memory: process.memoryUsage.rss() };
}

describe('the extension host', function () {
  this.timeout(0);

  before(async () => {
    await run('agentLineage.sessions.focus');
    await run('agentLineage.showAllWorkspaces');
  });

  after(() => writeFileSync(exchanged('figures.json'), JSON.stringify(figures)));

  it('rests', () => measureStall('with nothing to do', () => setTimeout(10_000)));

  it('takes in 100,000 events', async () => {
    const { host, ledger } = await access();
    await measureStall('while 100,000 events arrive', async () => {
      await runCommandLine(['serve', '--stdio'], 'arriving');
      // Only the count: wording the difference between two long lists would be a stall of its own.
      await eventually(() => assert.equal(readdirSync(host.store.inbox).length, 0), 240_000);
    });
    assert.equal((await ledger.api.files('session-99')).totals.files, 200);
  });

  it('opens a root of 10,000 files', async () => {
    const { ledger } = await access();
    await run('workbench.view.explorer');
    await runCommandLine(['import', '-'], 'wide');
    await ledger.sync();
    await measureStall('while a root with 10,000 files opens', async () => {
      await run('agentLineage.narrow', 'wide-0');
      assert.equal((await ledger.api.files('wide-0', 0)).totals.files, 10_000);
    });
    await run('agentLineage.clearNarrowing');
  });

  it('compares and blames 50,000 rewritten lines', async () => {
    const [before, after] = ['was', 'is'].map((word) =>
      Array.from({ length: 50_000 }, (_, line) => `${word} ${line}\n`).join(''),
    );
    (await record('Rewrite')).edit('long.txt', before, after);
    await measureStall('during a diff and a blame of 50,000 rewritten lines', async () => {
      const { command } = await rowAt('Rewrite', 'long.txt');
      await run(command.command, ...command.arguments);
      await vscode.window.showTextDocument(vscode.Uri.file(join(project(), 'long.txt')));
      await runAndAccept('agentLineage.blameLine');
    });
    await closeTabs();
  });

  it('idles with the extension, then without', async () => {
    const ours = await idleCost();
    for (const part of (await access()).host.context.subscriptions.splice(0)) await part.dispose();
    const without = await idleCost();
    figures.push(
      {
        what: 'Processor time in an idle minute, with the extension against without',
        ratio: ours.time / without.time,
        from: `${ms(ours.time)} / ${ms(without.time)}`,
      },
      {
        what: 'Memory after all of the above, with the extension against without',
        ratio: ours.memory / without.memory,
        from: `${megabytes(ours.memory)} / ${megabytes(without.memory)}`,
      },
    );
  });
});
