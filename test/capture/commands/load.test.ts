import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installHook } from '../../../src/agents/setup/installed-hook';
import { captureOf, ofType, recording } from '../../recorder/recording';
import { turnRecorderOff } from '../../support/recorder';
import { built } from '../../support/repository';
import { onPosix } from '../../support/skipping';

onPosix('the shell parser', () => {
  it('is installed beside the hook, which records a call without it too', () => {
    const r = recording();
    const { platform, execPath: runtime } = process;
    installHook({ home: r.home, env: {}, platform, store: r.store, runtime, bundles: built('.') });
    // The events are read from the inbox, which a recorder would drain.
    turnRecorderOff(r.store);
    function wordsOfCall(tool_use_id) {
      const call = { tool_name: 'Bash', tool_input: { command: 'ls' }, tool_use_id };
      const input = JSON.stringify(r.payload('PreToolUse', call));
      execFileSync(join(r.store.bin, 'hook'), ['claude-code'], { env: r.childEnv, input });
      return ofType(r.take(), 'tool.before').map((event) => captureOf(event).call.words);
    }
    assert.deepEqual(wordsOfCall('with'), [{ onlyReads: true, writes: [] }]);
    rmSync(join(r.store.bin, 'read-command.js'));
    assert.deepEqual([wordsOfCall('without'), r.faults()], [[undefined], []]);
  });

  it('is not in the bundle that every edit loads', () => {
    const holdsParser = (name) => readFileSync(built(name), 'utf8').includes('HereDocDelimiter');
    assert.deepEqual(['hook.js', 'read-command.js'].map(holdsParser), [false, true]);
  });
});
