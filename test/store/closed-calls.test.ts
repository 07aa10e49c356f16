import assert from 'node:assert/strict';
import { readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR_MS } from '../../src/model/time';
import { recording } from '../recorder/recording';

describe('the mark of a closed call', () => {
  it('takes no room, keeps a repeated hook from recording, and goes at the end of a later turn', async () => {
    const box = recording();
    const hook = (name: string, fields = {}) => box.raw(JSON.stringify(box.payload(name, fields)));
    const marks = () => readdirSync(box.store.calls).map((name) => join(box.store.calls, name));
    const call = box.write('a');
    await hook('PreToolUse', call);
    writeFileSync(box.file('a'), 'a');
    await hook('PostToolUse', call);
    const delivered = readdirSync(box.store.inbox);
    await hook('PostToolUse', call);
    assert.deepEqual(readdirSync(box.store.inbox), delivered);
    assert.deepEqual(
      marks().map((path) => statSync(path).size),
      [0],
    );

    const earlier = new Date(Date.now() - HOUR_MS);
    utimesSync(marks()[0], earlier, earlier);
    await hook('Stop');
    assert.deepEqual(marks(), []);
  });
});
