import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout } from '../../changes/fate/checkout';
import { declare, Events, lines } from '../../ledger/story';
import { runCli } from '../../support/cli';
import { onPosix } from '../../support/skipping';
import { inWindow, linesWiderThan, withTerminal } from '../../support/terminal';

/** Newest first: `w` in a removed worktree, `a` with a subagent, `far` in another folder, and 11 older ones here. */
async function manySessions() {
  const c = new Checkout();
  const [here, far] = [new Events(c.project), new Events(join(c.hooks.dir, 'far'))];
  far.count = 100;
  const events = Array.from({ length: 11 }, (_, n) => here.start(`old${n}`, declare({ title: `Old ${n}` })));
  events.push(far.start('far', declare({ title: 'Far away' })));
  runCli({ ...c.hooks, env: c.hooks.childEnv }, ['import', '-'], { input: lines(events) });

  await c.prompt('a', 'p1', `認証を直す 👩‍💻 ${'長い'.repeat(40)}`);
  await c.write('a', 'alpha');
  const spawn = await c.begin('a', 'Agent', { description: 'Help', prompt: 'Help' });
  await c.hook('a/kid', 'SubagentStart');
  await c.write('a/kid', 'beta');
  await c.write('a/kid', 'beta', 'g');
  await c.hook('a/kid', 'SubagentStop');
  await spawn.end();
  await c.hook('a', 'Stop');

  const cwd = join(c.hooks.dir, 'side');
  c.run(`git worktree add -q -b topic ${cwd}`);
  const raw = (event, fields) =>
    c.hooks.raw(JSON.stringify(c.hooks.payload(event, { session_id: 'w', cwd, ...fields })));
  const call = { tool_name: 'Bash', tool_use_id: 'w1', tool_input: { command: 'echo w >> f' } };
  await raw('UserPromptSubmit', { prompt: 'In the worktree' });
  await raw('PreToolUse', call);
  c.run(`echo w >> ${cwd}/f`);
  await raw('PostToolUse', call);
  c.run(`git worktree remove --force ${cwd}`);
  await c.sync();
  return c;
}

const idsIn = (output) => output.match(/(?<=^ *)[\da-f]{8}(?= {2})/gm) ?? [];

onPosix('sessions', () => {
  it('gives a pipe every session on a line of its own, and filters it and JSON when asked', async () => {
    const c = await manySessions();
    c.api.archive('old0', true);
    const piped = c.cli(['sessions']).stdout.trimEnd().split('\n');
    assert.deepEqual(
      piped.map((line) => line.split(' ')[0]),
      c.api.sessions().map(({ id }) => id),
    );
    assert.match(
      piped[1],
      /Claude Code · idle · on main · \d{4}-\d\d-\d\dT[\d:.]{12}Z · 2 files · in .*project$/,
    );

    const listed = (...options) =>
      c
        .json(['sessions', ...options])
        .map(({ nativeId }) => nativeId)
        .join(' ');
    assert.equal(listed('-n', '3'), 'w a kid far');
    assert.equal(listed('--here', '-n', '3'), 'w a kid old10');
    assert.equal(listed('--agent', 'claude-code'), 'w a kid');
    assert.equal(listed('--agent', 'Example', '-n', '1'), 'far');
    assert.equal(listed('--branch', 'topic'), 'w');
    assert.equal(listed('--running'), 'w');
    assert.equal(listed('--since', '30m'), 'w a kid');
    assert.equal(listed('--since', '2001-01-01'), listed());
    assert.equal(listed('--since', '2999-01-01'), '');
    for (const wrong of ['--since=soon', '--since=2026-02-30', '--since=3y', '-n0', '--agent='])
      assert.equal(c.cli(['sessions', wrong]).code, 2, wrong);
  });
});

withTerminal('sessions on a terminal', () => {
  it("shows this repository's latest, and says what it leaves out", async () => {
    const c = await manySessions();
    c.api.archive('old10', true);
    const shown = inWindow(c, 'sessions');
    const short = (name) => c.api.session(name).id.slice(0, 8);
    assert.deepEqual(idsIn(shown), 'w a old9 old8 old7 old6 old5 old4 old3 old2'.split(' ').map(short));
    assert.match(shown, /In the worktree\n +running +1 file +Claude Code, on topic\W+in \S+side/);
    assert.match(
      shown,
      /認証を直す 👩‍💻 長い.*…\n +(just now|\dm ago) +2 files +Claude Code, on main, in \.\/, 1 subagent\n/,
    );
    assert.match(
      shown,
      /Not shown: 2 older, 1 archived, 1 in other folders\n.*--all --here.*\n.*sessions --all"/,
    );
    assert.deepEqual(linesWiderThan(80, shown), []);
    assert.deepEqual(idsIn(inWindow(c, 'sessions', { columns: 0 })), idsIn(shown));

    assert.equal(idsIn(inWindow(c, 'sessions --all')).length, 15);
    assert.equal(idsIn(inWindow(c, 'sessions --all --here')).length, 14);
    assert.equal(JSON.parse(inWindow(c, 'sessions --json')).length, 15);
    assert.match(inWindow(c, 'lineage kid'), /\n {2}\w{8} {2}.*\n.* 2 files +subagent\n$/);

    const cwd = join(c.hooks.dir, 'empty');
    mkdirSync(cwd);
    assert.match(
      inWindow(c, 'sessions', { cwd }),
      /^No sessions to show in this folder\.\nNot shown: 14 in other/,
    );
  });
});
