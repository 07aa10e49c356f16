/** A request that is recorded again after a kill leaves the same record as one that was recorded at the first attempt. */
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { allAgents } from '../../../src/agents/registry';
import { listEditedFiles } from '../../../src/store/edited-files';
import { listOpenCalls } from '../../../src/store/open-calls';
import { runInterrupted } from '../../recorder/interrupt';
import { put } from '../../recorder/recording';
import type { Agent } from './agent';

/** Each payload of the story is killed at its write number `fatal`. The project has no git, which would only be slow. */
async function story(agent: Agent, fatal?: number) {
  const { w, launch, prompt, edit, command, stop } = agent.play({ f: 'old\n' });
  let wasKilled = false;
  if (fatal !== undefined)
    w.hooks.runner.runHook = async (invocation) => {
      wasKilled = (await runInterrupted(invocation, fatal)) || wasKilled;
    };

  await launch('create', process.pid);
  await prompt('Go', 'turn-1');
  const first = await edit('f', 'new\n');
  put(w.file('f'), 'new\n');
  await first.succeed('');
  put(w.file('f'), 'formatted\n');
  const second = await command('make');
  put(w.file('made'), 'built');
  await second.succeed('');
  await (await edit('g', 'refused')).deny();
  await stop();

  const changes = await w.changes();
  const record = {
    changes,
    unknown: await w.unknown(),
    turns: w.api.turns('a').map(({ prompt, calls }) => [prompt, calls.map((c) => [c.outcome, c.command])]),
    events: w.context.ledger.all('SELECT type, count(*) FROM events GROUP BY type'),
    left: [listOpenCalls(w.store), listEditedFiles(w.store)],
  };
  return { record, wasKilled };
}

describe('a request that is recorded again after a kill at any write', () => {
  for (const { name } of allAgents()) {
    it(`loses and doubles nothing: ${name}`, async () => {
      const { agent } = createRequire(__filename)(`../${name}/payloads`);
      const expected = (await story(agent)).record;
      assert.deepEqual(expected.changes[0], ['f', 'old\n', 'new\n', 'exact']);
      let fatal = 0;
      for (let wasKilled = true; wasKilled;) {
        const played = await story(agent, ++fatal);
        assert.deepEqual(played.record, expected, `killed at write ${fatal}`);
        ({ wasKilled } = played);
      }
      assert.ok(fatal > 10);
    });
  }
});
