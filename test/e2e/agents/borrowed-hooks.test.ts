import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries } from '../../../src/store/inbox';
import { linesIn } from '../../support/waiting-entries';
import { put } from '../../recorder/recording';
import { cliJson, runCli } from '../../support/cli';
import { turnRecorderOff } from '../../support/recorder';
import { bash, copilotDriver, edit, runCopilot, task } from './support/copilot';
import { connected, recorded } from './support/shared-scenario';

describe('the real Copilot, in a project whose Claude Code settings hold our hook', () => {
  for (const own of [[], [copilotDriver]]) {
    it(`is recorded once, ${own.length > 0 ? 'with' : 'without'} its own hook`, async () => {
      const box = await connected(own, { 'a.txt': 'one\r\n', 'child.txt': 'one\n' });
      assert.equal(runCli(box, ['connect', 'claude-code']).code, 0);
      // The ledger ignores a repeated event, so the events are counted in the inbox, which a recorder would drain.
      turnRecorderOff(box.store);
      // Copilot reads a trusted project's Claude Code settings, and not the user's.
      put(
        join(box.project, '.claude', 'settings.json'),
        readFileSync(join(box.home, '.claude', 'settings.json')),
      );
      const { code, stderr, sessionId } = await runCopilot(box, {
        prompt: 'Begin the work',
        env: { COPILOT_ALLOW_ALL: 'true' },
        script: {
          'Begin the work': [
            edit(join(box.project, 'a.txt'), 'one', 'two'),
            bash('echo made > shell.txt'),
            task('Helper', 'Do your part'),
          ],
          'Do your part': [edit(join(box.project, 'child.txt'), 'one', 'two')],
        },
      });
      assert.equal(code, 0, stderr);

      const events = listEntries(box.store)
        .flatMap(linesIn)
        .map((line) => JSON.parse(line).params.event);
      const count = (type) => events.filter((event) => event.type === type).length;
      assert.deepEqual(['session.start', 'tool.before', 'file.changed'].map(count), [1, 4, 3]);
      assert.deepEqual(recorded(box, sessionId), {
        'a.txt': ['exact', 'root', 'one\r\n', 'two\r\n'],
        'child.txt': ['exact', 'task_spawn', 'one\n', 'two\n'],
        'shell.txt': ['observed', 'root', null, 'made\n'],
      });
      assert.deepEqual(
        cliJson(box, ['sessions']).map(({ source }) => source),
        [copilotDriver.source, copilotDriver.source],
      );
    });
  }
});
