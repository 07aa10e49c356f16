import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sandbox } from '../../../support/sandbox';
import { edit, read, runClaude, subagent, write } from './claude';

describe('the Claude Code driver', () => {
  it('gives subagents and a fork their own steps', async () => {
    const box = sandbox();
    const [a, b] = ['a.txt', 'b.txt'].map((name) => join(box.project, name));
    const script = {
      'Split the work': [[subagent('Left', 'Write a'), subagent('Right', 'Pass it on')]],
      'Write a': [write(a, 'a\n')],
      'Pass it on': [subagent('Inner', 'Write b')],
      'Write b': [write(b, 'b\n')],
      'Try again': [read(a), edit(a, 'a', 'forked')],
    };
    const root = await runClaude(box, { prompt: 'Split the work', script });
    const args = ['--resume', root.sessionId, '--fork-session'];
    const fork = await runClaude(box, { prompt: 'Try again', script, args });

    assert.deepEqual([root.code, fork.code], [0, 0]);
    assert.notEqual(fork.sessionId, root.sessionId);
    assert.deepEqual([readFileSync(a, 'utf8'), readFileSync(b, 'utf8')], ['forked\n', 'b\n']);
  });

  it('fails with what a step throws', async () => {
    const script = { Begin: [() => assert.fail('from the step')] };
    await assert.rejects(runClaude(sandbox(), { prompt: 'Begin', script }), /from the step/);
  });

  it('kills the agent on request', async () => {
    const box = sandbox();
    const crash = new AbortController();
    const late = join(box.project, 'late.txt');
    const script = { Begin: [() => (crash.abort(), write(late, ''))] };
    const { code } = await runClaude(box, { prompt: 'Begin', script, signal: crash.signal });
    assert.equal(code, null);
    assert.equal(existsSync(late), false);
  });
});
