import assert from 'node:assert/strict';
import { onPosix } from '../support/skipping';
import { Desk } from './desk';

/** Each of `others` runs tests while the subagent `a/writer` does the work. */
async function overlapping(others, work, files = { f: '1\n2\n3\n' }) {
  const d = new Desk(files);
  const calls = [];
  for (const who of [...others, 'a/writer']) calls.push(await d.begin(who, 'Bash', { command: 'make' }));
  d.run(work);
  for (const { end } of calls.toReversed()) await end();
  return d;
}

onPosix('a shared change whose candidates all lie in the selection', () => {
  it('is listed once, without doubt, and reverted with the rest', async () => {
    const d = await overlapping(['a/tester', 'a'], 'echo 4 >> f');
    const [{ attribution, sharedWith, added, outside }] = (await d.files()).files;
    assert.deepEqual([attribution, sharedWith, added, outside.between], ['observed', [], 1, false]);
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'restore' }, '1\n2\n3\n']);
  });

  it('may be a rename', async () => {
    const d = await overlapping(['a/tester'], 'mv f g');
    await d.revert();
    assert.deepEqual([d.run('ls'), d.onDisk('f')], ['f\n', '1\n2\n3\n']);
  });

  it('may be one of several steps that two subagents saw in part', async () => {
    const d = new Desk({ f: '' });
    const first = await d.begin('a/one', 'Bash', { command: 'make' });
    d.run('echo 1 >> f');
    const second = await d.begin('a/two', 'Bash', { command: 'make' });
    d.run('echo 2 >> f');
    await first.end();
    d.run('echo 3 >> f');
    await second.end();
    const [{ attribution, added, outside }] = (await d.files()).files;
    assert.deepEqual([attribution, added, outside.between], ['observed', 3, false]);
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'restore' }, '']);
  });

  it('is still in doubt for one of those subagents', async () => {
    const d = await overlapping(['a/tester'], 'echo 4 >> f');
    for (const { id } of (await d.files()).files[0].origins) {
      assert.match((await d.revert({ session: id })).f, /another session/);
      assert.match((await d.revert({ origin: id })).f, /another session/);
    }
  });

  it('is in doubt if another root is a candidate too, also after that root is deleted', async () => {
    const d = await overlapping(['a/tester', 'b'], 'echo 4 >> f');
    assert.match((await d.revert()).f, /another session/);
    await d.api.delete('b');
    assert.match((await d.revert()).f, /another session/);
  });
});
