// `resume` with a prompt, in a terminal, with each real agent.

import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../../scripts/lib/programs.mjs';
import { cliJson, runCli } from '../../support/cli';
import { built } from '../../support/repository';
import type { Sandbox } from '../../support/sandbox';
import { describeIf } from '../../support/skipping';
import { eventually } from '../editor/support/eventually';
import { chatCompletions } from './support/model/chat-completions';
import { programOf } from './support/agent-process';
import { claudeDriver } from './support/claude';
import { clineDriver, dataFolder, hooksEnded, withClineModel } from './support/cline';
import { codexDriver, offlineArgs } from './support/codex';
import { copilotDriver, offlineVariables } from './support/copilot';
import type { Driver } from './support/driver';
import { geminiDriver, withGeminiModel } from './support/gemini';
import { withAgentOnPath, withInteractiveClaude } from './support/interactive';
import { kiloDriver, quickStart } from './support/kilo';
import { withModel } from './support/model/model-server';
import { offline, offlineKilo, opencodeDriver } from './support/opencode';
import { opencode2Driver, withService } from './support/opencode-2';
import { piDriver, withPiModel } from './support/pi';
import { qwenDriver, withQwenModel } from './support/qwen';
import { responses } from './support/model/responses';
import { LAST_WORDS, type Message, type Script } from './support/model/script';
import { connected, recorded } from './support/shared-scenario';
import { inTerminal } from './support/terminal';
import { turnsOf } from './support/turns';

type Interactive = (box: Sandbox, script: Script, use: (ready: Sandbox) => Promise<void>) => Promise<void>;

const withCodex: Interactive = (box, script, use) =>
  withModel(responses, script, (url) => {
    // Codex's background server would outlive the test.
    const settings = offlineArgs(url, { 'features.daemon_auto_start': false }).filter(
      (word) => word !== '-c',
    );
    const file = join(box.home, '.codex', 'config.toml');
    writeFileSync(file, `${settings.join('\n')}\n${readFileSync(file, 'utf8')}`);
    if (!readFileSync(file, 'utf8').includes('trust_level'))
      appendFileSync(file, `\n[projects.${JSON.stringify(box.project)}]\ntrust_level = "trusted"\n`);
    return use(withAgentOnPath(box, 'codex'));
  });

const withCopilot: Interactive = (box, script, use) =>
  withModel(chatCompletions, script, (url) =>
    use(withAgentOnPath(box, 'copilot', { ...offlineVariables(url), COPILOT_ALLOW_ALL: 'true' })),
  );

const withGemini: Interactive = (box, script, use) =>
  withGeminiModel(box, script, (env) => use(withAgentOnPath(box, 'gemini', env)));

const withOpencode: Interactive = (box, script, use) =>
  withModel(chatCompletions, script, (url) => use(withAgentOnPath(box, 'opencode', offline(url))));

const withKilo: Interactive = (box, script, use) =>
  withModel(chatCompletions, script, (url) =>
    use(withAgentOnPath(box, 'kilo', { ...offlineKilo(url), ...quickStart(box) })),
  );

const withPi: Interactive = (box, script, use) =>
  withPiModel(box, script, (env) => use(withAgentOnPath(box, 'pi', env)));

const withQwen: Interactive = (box, script, use) =>
  withQwenModel(box, script, (env) => use(withAgentOnPath(box, 'qwen', env)));

const FIRST = 'Start the parser';
const AWKWARD = '--help me with "this" $(touch gotcha) `x` \'y\'\nand a second line';

/** These run a command in the terminal without asking. */
const RESUMED_WORK_IS_CHECKED = [piDriver, qwenDriver];

const resuming = (...args: string[]) => [process.execPath, built('cli.js'), 'resume', ...args];

/** Waits until the only session has these two turns, and both are over. */
async function bothAnswered(box: Sandbox, session: string, second: string) {
  // A single word gets a space after it, which the agent may keep.
  const plain = (prompt) => prompt?.replace(/^(\w+) $/, '$1');
  const turns = async () =>
    (await turnsOf(box, session)).map(([prompt, outcome]) => [plain(prompt), outcome]);
  const expected = [FIRST, second].map((prompt) => [prompt, 'completed']);
  await eventually(async () => assert.deepEqual(await turns(), expected), 120_000);
  assert.deepEqual(
    cliJson(box, ['sessions']).map(({ state }) => state),
    ['idle'],
  );
}

/** Resumes a new session with `prompt`, and expects the model and the hook to get `expected` after the first prompt. */
async function expectResumed(driver: Driver, interactive: Interactive, prompt: string, expected = prompt) {
  const box = await connected([driver], { 'a.txt': 'a\n' });
  const { sessionId } = await driver.run(box, { prompt: FIRST, script: { [FIRST]: ['Started.'] } });
  const heard: Message[][] = [];
  const work = RESUMED_WORK_IS_CHECKED.includes(driver) ? driver.shell('echo resumed > made.txt') : [];
  const script = {
    [expected]: [...work, (conversation: Message[]) => (heard.push(conversation), 'Heard you.')],
  };
  await interactive(box, script, (ready) =>
    inTerminal(ready, resuming(sessionId, '--', prompt), async (screen) => {
      await eventually(() => assert.match(screen(), /Heard you/), 120_000);
      await bothAnswered(box, sessionId, expected);
      const second = runCli(ready, ['resume', sessionId]);
      assert.deepEqual([second.code, /is still open/.test(second.stderr)], [1, true], second.stderr);
    }),
  );
  const knowsFirst = (conversation) =>
    conversation.some(({ from, text }) => from === 'user' && text.includes(FIRST));
  assert.deepEqual(heard.map(knowsFirst), [true]);
  assert.ok(!existsSync(join(box.project, 'gotcha')));
  if (work.length > 0)
    assert.deepEqual(recorded(box, sessionId), { 'made.txt': ['observed', 'root', null, 'resumed\n'] });
  // The terminal has closed under the agent, which may have had no time to report an end.
  const isClosed = () =>
    runCli(withAgentOnPath(box, driver.name as 'codex'), ['resume', '--print', sessionId]);
  await eventually(() => assert.equal(isClosed().stderr, ''), 60_000);
}

describeIf(findProgram('tmux') !== undefined)('resuming a real agent with a prompt', () => {
  const agents: [Driver, Interactive][] = [
    [claudeDriver, withInteractiveClaude],
    [codexDriver, withCodex],
    [copilotDriver, withCopilot],
    [geminiDriver, withGemini],
    [opencodeDriver, withOpencode],
    [kiloDriver, withKilo],
    [piDriver, withPi],
    [qwenDriver, withQwen],
  ];
  for (const [driver, interactive] of agents) {
    it(`reaches the same session of ${driver.name}, word for word`, () =>
      expectResumed(driver, interactive, AWKWARD));
  }

  it('reaches the same session of OpenCode 2, word for word', async () => {
    const box = await connected([opencode2Driver], {});
    await withService(box, { script: {} }, async ({ run, env }) => {
      const ready = withAgentOnPath(box, 'opencode-2', env);
      const session = await run(FIRST);
      // The service does not tell whether a client still shows the session.
      await inTerminal(ready, resuming('--force', session, '--', AWKWARD), () =>
        bothAnswered(box, session, AWKWARD),
      );
      await eventually(
        () => assert.doesNotMatch(runCli(ready, ['resume', '--print', session]).stderr, /is still open/),
        60_000,
      );
    });
    assert.ok(!existsSync(join(box.project, 'gotcha')));
  });

  it('opens the same session of Cline, in which the prompt has to be typed', async () => {
    const box = await connected([clineDriver], {});
    // Cline does not wait for its first hook. A real model takes long enough for that to see Cline's process.
    async function answer() {
      await eventually(() => assert.equal(cliJson(box, ['sessions']).length, 1), 60_000);
      return LAST_WORDS;
    }
    const { sessionId } = await clineDriver.run(box, { prompt: FIRST, script: { [FIRST]: [answer] } });
    // Without `--data-dir`, Cline's interface starts a daemon that would outlive the test.
    const launcher = `#!/bin/sh\nexec '${programOf('cline')}' '--data-dir=${dataFolder(box)}' "$@"\n`;
    writeFileSync(join(box.dir, 'cline'), launcher, { mode: 0o755 });
    const PATH = [box.dir, box.env.PATH].join(delimiter);
    await withClineModel(box, {}, (env) =>
      inTerminal(
        { ...box, env: { ...box.env, ...env, PATH } },
        resuming(sessionId),
        async (screen, press) => {
          const shows = (text: string) => eventually(() => assert.ok(screen().includes(text), text), 90_000);
          await shows(LAST_WORDS);
          press('-l', 'Go on');
          await shows('❯ Go on');
          press('Enter');
          await bothAnswered(box, sessionId, 'Go on');
        },
      ),
    );
    await hooksEnded(box);
  });

  it('lists no session for the thread in which Codex makes up a title', async () => {
    const box = await connected([codexDriver], {});
    const { sessionId } = await codexDriver.run(box, { prompt: FIRST, script: {} });
    const names = join(box.home, '.codex', 'session_index.jsonl');
    // Codex drops the full stop.
    const title = LAST_WORDS.slice(0, -1);
    let asked = 0;
    // The turn lasts until Codex has saved the title, so its end reports it.
    async function answer() {
      asked += 1;
      await eventually(() => assert.ok(readFileSync(names, 'utf8').includes(title)), 60_000);
      return 'Heard you.';
    }
    const listed = () => cliJson(box, ['sessions']).map((row) => [row.nativeId, row.title]);
    await withCodex(box, { 'Go on': [answer] }, (ready) =>
      inTerminal(ready, resuming(sessionId, 'Go on'), () =>
        eventually(() => assert.deepEqual(listed(), [[sessionId, title]]), 60_000),
      ),
    );
    assert.equal(asked, 1);
  });

  it('gives Claude Code the name of one of its subcommands as a prompt', () =>
    expectResumed(claudeDriver, withInteractiveClaude, 'doctor'));

  it('gives Claude Code a prompt that begins like a shell command as text', () =>
    expectResumed(claudeDriver, withInteractiveClaude, '!touch gotcha', 'Message: !touch gotcha'));
});
