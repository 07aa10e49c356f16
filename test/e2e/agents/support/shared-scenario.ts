// What every agent has to do alike.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from '../../../../src/model/refusal';
import { openService } from '../../../../src/service/service';
import { readHookFaults } from '../../../../src/store/hook-log';
import { updateSettings } from '../../../../src/store/settings';
import { cliJson, runCli } from '../../../support/cli';
import {
  assertNoRecorderStarted,
  countOneShotHooks,
  runningRecorder,
  turnRecorderOff,
} from '../../../support/recorder';
import { recorderOfRun, sandbox, type Sandbox } from '../../../support/sandbox';
import { itIf } from '../../../support/skipping';
import type { Driver } from './driver';

/** A repository with the given files, in a home to which the agents are connected. */
export async function connected(drivers: Driver[], files: Record<string, string>) {
  const box = sandbox();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(box.project, name), text);
  execFileSync('sh', ['-ec', 'git init -q; git add -A; git commit -q --allow-empty -m start'], {
    cwd: box.project,
    env: box.env,
  });
  for (const driver of drivers) {
    const { code, stderr } = runCli(box, ['connect', driver.name]);
    assert.equal(code, 0, stderr);
    await driver.approve?.(box);
  }
  // A loaded machine must not run out of the budget.
  updateSettings(box.store, { hookBudgetMs: 20_000 });
  return box;
}

/** By file name: the attribution, the edge of each origin, and the bytes before and after. */
export function recorded(box: Sandbox, session: string) {
  const { root, files, unknown } = cliJson(box, ['files', session]);
  assert.deepEqual([unknown, readHookFaults(box.store)], [[], []]);
  // As `show` answers, but in this process: a command for each side would be a good part of the suite's time.
  const api = openService(box.store);
  const side = (path, name) => {
    try {
      return String(Buffer.from(api.showAsSeen(root, [path], name) ?? api.show(root, [path], name)));
    } catch (error) {
      if (error instanceof Refusal) return null;
      throw error;
    }
  };
  const rows = files.map(({ path, attribution, origins }) => [
    basename(path),
    [
      attribution,
      origins.map(({ edge }) => edge ?? 'root').join(),
      side(path, 'before'),
      side(path, 'after'),
    ],
  ]);
  api.close();
  return Object.fromEntries(rows);
}

const FILES = {
  'crlf.txt': 'one\r\ntwo\r\n',
  'shell.txt': 'one\n',
  'child.txt': 'one\n',
  'later.txt': 'one\n',
};

export function sharedScenario(driver: Driver) {
  const { childEdge = 'task_spawn' } = driver;
  const scriptFor = ({ project }: Sandbox) => ({
    'Begin the work': [
      ...driver.edit(join(project, 'crlf.txt'), 'two', 'tool'),
      ...driver.shell('echo shell >> shell.txt'),
      ...driver.subagent('Helper', 'Lend a hand'),
    ],
    'Lend a hand': driver.edit(join(project, 'child.txt'), 'one', 'child'),
    'Carry on now': driver.edit(join(project, 'later.txt'), 'one', 'resumed'),
    'Try another way': driver.shell('echo fork > fork.txt'),
  });

  /** `afterFirstRun` is called when the first run has exited by itself, and its pipes are closed. */
  async function playAndCheck(box: Sandbox, afterFirstRun = async () => {}) {
    const script = scriptFor(box);
    const { code, stderr, sessionId } = await driver.run(box, { prompt: 'Begin the work', script });
    assert.equal(code, 0, stderr);
    await afterFirstRun();
    await driver.run(box, { prompt: 'Carry on now', script, resume: sessionId });
    const fork =
      driver.forkMode && (await driver.run(box, { prompt: 'Try another way', script, fork: sessionId }));

    const crlf = readFileSync(join(box.project, 'crlf.txt'), 'utf8');
    assert.match(crlf, /^one\r\ntool/);
    assert.deepEqual(recorded(box, sessionId), {
      'child.txt': ['exact', childEdge, 'one\n', 'child\n'],
      'crlf.txt': ['exact', 'root', FILES['crlf.txt'], crlf],
      'later.txt': ['exact', 'root', 'one\n', 'resumed\n'],
      'shell.txt': ['observed', 'root', 'one\n', 'one\nshell\n'],
    });
    const [root, ...children] = cliJson(box, ['lineage', sessionId]);
    assert.deepEqual([root.source, root.mode, root.nativeId], [driver.source, 'full', sessionId]);
    assert.deepEqual(
      children.map(({ parent, edge }) => [parent, edge]),
      [[root.id, childEdge]],
    );
    assert.equal(cliJson(box, ['sessions']).length, fork ? 3 : 2);
    if (!fork) return;

    assert.deepEqual(recorded(box, fork.sessionId), { 'fork.txt': ['observed', 'root', null, 'fork\n'] });
    const [forked] = cliJson(box, ['lineage', fork.sessionId]);
    // A legacy session's first change opens its partial epoch.
    assert.deepEqual([forked.parent, forked.mode], [null, driver.forkMode === 'full' ? 'full' : 'partial']);
    assert.deepEqual([forked.fork, forked.forkedFrom], [true, driver.hidesForkSource ? null : root.id]);
  }

  const work = `a tool edit, a shell edit, a subagent${driver.forkMode ? ', a resume and a fork' : ' and a resume'}`;

  itIf(recorderOfRun() === 'on')(`records ${work} through the recorder, which outlives it`, async () => {
    const box = await connected([driver], FILES);
    const oneShotHooks = countOneShotHooks(box);
    const state = async () => ({ recorder: await runningRecorder(box.store), oneShotHooks: oneShotHooks() });
    let early;
    await playAndCheck(box, async () => void (early = await state()));
    assert.deepEqual(
      await state(),
      early,
      'the recorder that the first run started serves all of the later ones',
    );
  });

  it(`records ${work} with the recorder off`, async () => {
    const box = await connected([driver], FILES);
    if (recorderOfRun() === 'on') turnRecorderOff(box.store);
    await playAndCheck(box);
    assertNoRecorderStarted(box.store);
  });

  const breakages = {
    'the store is deleted': (box) => rmSync(box.store.root, { recursive: true }),
    'the hook fails noisily': (box) =>
      writeFileSync(
        join(box.store.bin, 'hook.js'),
        'console.log("{"); console.error("no"); process.exit(2);',
      ),
  };
  for (const [what, breakIt] of Object.entries(breakages)) {
    it(`still works after ${what}`, async () => {
      const box = await connected([driver], FILES);
      breakIt(box);
      const hadStore = existsSync(box.store.root);
      const { code, stderr } = await driver.run(box, { prompt: 'Begin the work', script: scriptFor(box) });
      const onDisk = ['shell.txt', 'child.txt'].map((name) => readFileSync(join(box.project, name), 'utf8'));
      assert.deepEqual(
        [code, onDisk, existsSync(box.store.root)],
        [0, ['one\nshell\n', 'child\n'], hadStore],
        stderr,
      );
    });
  }
}
