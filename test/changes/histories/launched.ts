import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Workplace } from '../../capture/workplace';
import {
  assertNoRecorderStarted,
  countOneShotHooks,
  runningRecorder,
  turnRecorderOff,
} from '../../support/recorder';

/** Sends the workplace's payloads through the installed launcher. The returned function checks who recorded them. */
export async function throughLauncher({ hooks, store, project }: Workplace, recorder: 'on' | 'off') {
  const oneShotHooks = countOneShotHooks(hooks);
  let payloads = 0;
  hooks.raw = async (input) => {
    payloads++;
    execFileSync(join(store.bin, 'hook'), ['claude-code'], { cwd: project, env: hooks.env, input });
  };

  if (recorder === 'off') {
    turnRecorderOff(store);
    return async () => {
      assertNoRecorderStarted(store);
      assert.equal(oneShotHooks(), payloads);
    };
  }
  // Any payload starts the recorder. This one records nothing.
  await hooks.raw(JSON.stringify(hooks.payload('NoSuchEvent')));
  const pid = await runningRecorder(store);
  return async () => {
    assert.deepEqual([await runningRecorder(store), oneShotHooks()], [pid, 1]);
    assert.ok(payloads > 1);
  };
}
