/** A session of any agent in a real repository, and the check of what it left in the store. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { expireCalls } from '../../../src/recorder/expire-calls';
import { listOpenCalls } from '../../../src/store/open-calls';
import { put } from '../../recorder/recording';
import { storeFilesHolding } from '../../support/store-search';
import type { Agent } from './agent';

/** What a scenario gives as an edit's text and as a tool's output. Neither is ever stored. */
export const [ARGUMENT, OUTPUT] = ['THE-ARGUMENT', 'THE-OUTPUT'];

/** The project's one commit has `f`, which holds "old\n", and any other `files`. No hook has run yet. */
export function newSession(agent: Agent, files = {}) {
  const { w, ...builders } = agent.play({ f: 'old\n', ...files });
  for (const args of ['init -q --template=', 'add -A', 'commit -q -m first'])
    execFileSync('git', args.split(' '), { cwd: w.project, env: w.hooks.childEnv });
  let turns = 0;

  const changesOf = async (session) =>
    (await w.receipts(session)).map(({ name, sides, attribution }) => [name, ...sides, attribution]);

  function expectNotStored(...texts) {
    for (const text of texts) assert.deepEqual(storeFilesHolding(w.store, text), [], `${text} is stored`);
  }

  /**
   * The whole record of the session. `calls` are `[prompt, outcome, command]`, `changes` are
   * `[file, before, after, attribution]`, `unknown` are the reasons of unknown changes, and `open` counts open calls.
   */
  async function expect({ calls, changes = [], unknown = [], open = 0, mode = 'full' }) {
    expectNotStored(ARGUMENT, OUTPUT);
    await w.sync();
    const session = w.api.session('a');
    assert.deepEqual(
      {
        session: [session.source, session.mode],
        calls: w.api
          .turns('a')
          .flatMap(({ prompt, calls }) => calls.map(({ outcome, command }) => [prompt, outcome, command])),
        changes: await changesOf('a'),
        unknown: await w.unknown(),
        open: listOpenCalls(w.store).length,
      },
      { session: [agent.source, mode], calls, changes, unknown, open },
    );
  }

  return {
    ...builders,
    w,
    changesOf,
    expect,
    expectNotStored,
    prompt: (text) => builders.prompt(text, `turn-${++turns}`),
    /** Writes a file as a tool or another program does, without the editor. */
    write: (name, text) => put(w.file(name), Buffer.from(text, 'latin1')),
    waitHours: (hours) => expireCalls(w.store, new Date(Date.now() + hours * 3_600_000)),
  };
}
