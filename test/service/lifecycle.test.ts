import assert from 'node:assert/strict';
import { declare, lines, Story } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';

describe('archive, pin and rename on the command line', () => {
  it('are reversible, and a title of your own outlasts the agent’s', async () => {
    const s = new Story();
    await s.import(s.start('a'), s.subagent('a', 'a/kid'), s.subagent('a/kid', 'a/grandkid'));
    const run = (...args) => runCli(s.box, args).stdout;
    const active = () => cliJson(s.box, ['lineage', 'a']).map(({ nativeId }) => nativeId);
    run('archive', 'kid');
    assert.match(run('unarchive', 'grandkid'), /stays hidden/);
    assert.deepEqual([active(), s.session('grandkid').archived], [['a'], true]);
    run('unarchive', 'kid');
    assert.deepEqual(active(), ['a', 'kid', 'grandkid']);
    run('pin', 'kid');
    run('rename', 'a', 'Mine');
    runCli(s.box, ['import', '-'], { input: lines([s.prompt('a', 'x', declare({ title: 'Theirs' }))]) });
    assert.partialDeepStrictEqual(s.session('a'), { title: 'Mine', pinned: true });
  });
});
