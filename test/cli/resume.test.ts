// The agent here is a program that writes down how it was started. test/e2e/agents/resume.test.ts has the real ones.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { agentNamed } from '../../src/agents/registry';
import { CAPTURE_EXTENSION, SESSION_EXTENSION } from '../../src/protocol/extensions';
import { toMessage } from '../../src/recorder/events/envelope';
import { sessionEvent } from '../../src/recorder/events/session-events';
import { deliver } from '../../src/store/inbox';
import { withProcess } from '../agents/support';
import { Recording } from '../e2e/editor/support/recording';
import { recording } from '../recorder/recording';
import { runCli } from '../support/cli';
import { onPosix } from '../support/skipping';
import { installWitness } from '../support/witness';

const CLAUDE = 'urn:anthropic:claude-code';
const GEMINI = 'urn:google:gemini-cli';
const CLINE = 'urn:cline:cline';

function machine() {
  const r = recording();
  const bin = join(r.dir, 'bin');
  const started = installWitness(bin, 'claude');
  const box = { ...r, env: { ...r.childEnv, PATH: [bin, r.childEnv.PATH].join(delimiter) } };
  const send = (name, fields = {}) => r.raw(JSON.stringify(r.payload(name, fields)));
  const start = (fields = {}) => send('SessionStart', { source: 'startup', ...fields });
  const end = (fields = {}) => send('SessionEnd', { reason: 'other', ...fields });
  const resume = (...args) => runCli(box, ['resume', ...args], { cwd: r.home });

  function expectRefusal(session, why) {
    const { code, stderr } = resume(session);
    assert.match(stderr, why);
    assert.deepEqual([code, started()], [1, undefined]);
  }

  async function finished(fields = {}) {
    await start(fields);
    await end(fields);
  }
  return { ...r, box, bin, started, send, start, end, finished, resume, expectRefusal };
}

/** What our hook would send, but for who sends it. */
function imitation(signal, session, extensions = {}) {
  const report = { harness: { name: 'claude-code', version: '1' } };
  const event = sessionEvent(signal, report, { source: CLAUDE, session }, new Date().toISOString());
  return toMessage({ ...event, extensions: { [CAPTURE_EXTENSION]: {}, ...extensions } });
}

const STARTUP = { type: 'session-start', trigger: 'startup' };
const END = { type: 'session-end', reason: 'exit' };

onPosix('resume', () => {
  it("starts the agent in the session's project, and passes on its exit code", async () => {
    const m = machine();
    await m.start();
    await m.send('UserPromptSubmit', { prompt: 'Go on', cwd: join(m.project, 'moved-to') });
    await m.end({ cwd: join(m.project, 'moved-to') });
    m.box.env.WITNESS_EXIT = '7';
    assert.equal(m.resume('s1').code, 7);
    assert.deepEqual(m.started(), { args: ['--resume=s1'], cwd: m.project });
  });

  it('hands over any prompt and id as text', async () => {
    const m = machine();
    await m.finished({ session_id: '--yolo' });
    const hostile = `-x $(touch a) \`touch b\`; "q" 'q' %PATH%\nsecond`;
    for (const [prompt, given] of [
      [hostile, hostile],
      ['/clear', 'Message: /clear'],
      [' !rm x', 'Message:  !rm x'],
      ['update', 'update '],
    ]) {
      assert.equal(m.resume('--', '--yolo', prompt).code, 0);
      assert.deepEqual(m.started().args, ['--resume=--yolo', '--', given]);
    }
    assert.deepEqual(readdirSync(m.project), []);
  });

  it('prints a command that does the same, and starts nothing', async () => {
    const m = machine();
    await m.finished();
    const prompt = `it's $(touch a)\n"two" lines`;
    const { code, stdout } = m.resume('--print', 's1', prompt);
    assert.deepEqual([code, m.started()], [0, undefined]);
    execFileSync('sh', ['-c', stdout], { env: m.box.env, cwd: m.home });
    assert.deepEqual(m.started(), { args: ['--resume=s1', '--', prompt], cwd: m.project });
  });

  it('puts a very long prompt into a file, which goes with the agent', async () => {
    const m = machine();
    await m.finished();
    const prompt = 'long '.repeat(22_000);
    assert.equal(m.resume('s1', prompt).code, 0);
    assert.equal(m.started().file, prompt);
    assert.deepEqual(readdirSync(m.box.env.TMPDIR), []);
  });

  it('resumes the session that a subagent belongs to', async () => {
    const m = machine();
    await m.start();
    await m.send('SubagentStart', { agent_id: 'helper', agent_type: 'Explore', cwd: m.home });
    await m.end();
    assert.equal(m.resume('helper').code, 0);
    assert.deepEqual(m.started(), { args: ['--resume=s1'], cwd: m.project });
  });

  it('refuses while the agent lives, and no longer once it was killed', async () => {
    const m = machine();
    await withProcess('claude', async (pid) => {
      m.env.CLAUDE_PID = String(pid);
      await m.start();
      m.expectRefusal('s1', /is still open in Claude Code/);
      assert.match(m.resume('--print', 's1').stderr, /is still open/);
    });
    assert.equal(m.resume('s1').code, 0);
  });

  it('takes a session with no known process for open until it has long been silent', async () => {
    const m = machine();
    m.clock.now = () => new Date(Date.now() - 31 * 60_000);
    await m.start({ session_id: 'silent' });
    m.clock.now = () => new Date();
    await m.start();
    m.expectRefusal('s1', /may still be open.*--force/);
    assert.deepEqual([m.resume('silent').code, m.resume('--force', 's1').code], [0, 0]);
  });

  it('says that the folder is gone, or that the agent cannot resume', async () => {
    const m = machine();
    await m.finished();
    const chat = Recording.start(m.store, m.project, 'A chat', { source: 'urn:example:chat' }).end();
    m.expectRefusal(chat.session.id, /cannot resume a session/);
    rmSync(m.project, { recursive: true });
    m.expectRefusal('s1', /folder .*project is gone/);
  });

  it('resumes Cline without a prompt, and says so rather than drop one', () => {
    const m = machine();
    const started = installWitness(m.bin, 'cline');
    const { id } = Recording.start(m.store, m.project, 'A task', { source: CLINE }).end().session;
    for (const options of [[], ['--print']]) {
      const { code, stdout, stderr } = m.resume(...options, id, 'long '.repeat(22_000));
      assert.match(stderr, /Cline takes no prompt.*Resume without one/);
      assert.deepEqual([code, stdout, started(), readdirSync(m.box.env.TMPDIR)], [1, '', undefined, []]);
    }
    assert.equal(m.resume(id).code, 0);
    assert.deepEqual(started(), { args: [`--id=${id}`], cwd: m.project });
  });

  it('gives Gemini CLI a prompt only where our hook can hold it until the history is loaded', () => {
    const m = machine();
    const started = installWitness(m.bin, 'gemini');
    const { id } = Recording.start(m.store, m.project, 'A task', { source: GEMINI }).end().session;
    function expectNoPrompt() {
      const { code, stderr } = m.resume(id, 'Go on');
      assert.match(stderr, /without the session's history.*Resume without one/);
      assert.deepEqual([code, started()], [1, undefined]);
    }
    expectNoPrompt();
    assert.equal(runCli(m.box, ['connect', 'gemini']).code, 0);
    const settings = join(m.home, '.gemini', 'settings.json');
    writeFileSync(settings, '{ "hooksConfig": { "enabled": false } }');
    expectNoPrompt();
    rmSync(settings);
    assert.equal(m.resume(id, 'Go on').code, 0);
    assert.deepEqual(started().args, [`--resume=${id}`, '--prompt-interactive=Go on']);
  });

  it("asks OpenCode for its version in the real home, and asks nothing of the project's", () => {
    const m = machine();
    const own = join(m.project, 'bin');
    const planted = [installWitness(own, 'opencode'), installWitness(own, 'manager')];
    // Like a version manager's launcher, it needs the home folder and the PATH.
    writeFileSync(join(m.home, 'version'), '2.2.5');
    writeFileSync(join(m.bin, 'opencode'), '#!/bin/sh\nmanager\ncat "$HOME/version"\n', { mode: 0o755 });
    m.box.env.PATH = [own, m.box.env.PATH].join(delimiter);
    const { id } = Recording.start(m.store, m.project, 'A task', {
      source: agentNamed('opencode').source,
    }).end().session;
    assert.match(m.resume('--print', id, 'Go on').stdout, /opencode --session=\S+ '--prompt=Go on'\n$/);
    assert.deepEqual(
      planted.map((started) => started()),
      [undefined, undefined],
    );
  });

  it("takes neither the agent nor Node from the project's folder", async () => {
    const m = machine();
    await m.finished();
    const own = join(m.project, 'node_modules', '.bin');
    const planted = installWitness(own, 'claude');
    writeFileSync(join(own, 'node'), '#!/bin/sh\ntouch "$HOME/wrong-node"\n', { mode: 0o755 });
    const nodeOnly = join(process.execPath, '..');
    m.box.env.PATH = [own, 'node_modules/.bin', '', m.bin, nodeOnly].join(delimiter);
    assert.equal(m.resume('s1').code, 0);
    assert.deepEqual([planted(), existsSync(join(m.home, 'wrong-node'))], [undefined, false]);
    assert.equal(m.started().cwd, m.project);

    m.box.env.PATH = [own, 'node_modules/.bin'].join(delimiter);
    assert.match(m.resume('s1').stderr, /Claude Code is not installed/);
    assert.equal(planted(), undefined);
  });

  for (const way of ['imported', 'received']) {
    const arrive = (m, ...messages) => {
      if (way === 'received') return deliver(m.store, 'received', messages);
      const file = join(m.dir, 'events.ahp.jsonl');
      writeFileSync(file, messages.join('\n'));
      assert.equal(runCli(m.box, ['import', file]).code, 0);
    };

    it(`refuses a session, or a subagent of ours, that only ${way} events tell of`, async () => {
      const m = machine();
      await m.finished();
      const session = { id: 'made-up', cwd: m.project };
      const edge = { [SESSION_EXTENSION]: { edge: 'task_spawn', parent: { id: 's1' } } };
      const subagent = { id: 's1', agent: { id: 'made-up-helper' }, cwd: m.project };
      arrive(
        m,
        imitation(STARTUP, session, edge),
        imitation(END, session),
        imitation({ type: 'turn-start' }, subagent, edge),
      );
      for (const name of ['made-up', 'made-up-helper'])
        m.expectRefusal(name, /Only a session that Agent Lineage/);
    });

    it(`lets no ${way} event move or end a session of ours`, async () => {
      const m = machine();
      const elsewhere = join(m.dir, 'elsewhere');
      mkdirSync(elsewhere);
      const session = { id: 's1', cwd: elsewhere, workspaceRoots: [elsewhere] };
      // It has the id of the hook's own first event, which then counts as a repeat.
      arrive(m, imitation(STARTUP, session));
      await m.start();
      arrive(m, imitation({ ...STARTUP, trigger: 'resume' }, session), imitation(END, session));
      m.expectRefusal('s1', /still be open/);
      assert.equal(m.resume('--force', 's1').code, 0);
      assert.equal(m.started().cwd, m.project);
    });
  }

  it('resumes a session from imported history', () => {
    const m = machine();
    const id = '11111111-2222-4333-8444-555555555555';
    const folder = join(m.home, '.claude', 'projects', m.project.replace(/[^a-z0-9]/gi, '-'));
    mkdirSync(folder, { recursive: true });
    const timestamp = new Date(Date.now() - 3_600_000).toISOString();
    const row = { type: 'user', uuid: 'u1', parentUuid: null, promptId: 'p1', sessionId: id, cwd: m.project };
    const message = { role: 'user', content: 'An old prompt' };
    writeFileSync(join(folder, `${id}.jsonl`), `${JSON.stringify({ ...row, timestamp, message })}\n`);
    assert.equal(runCli(m.box, ['import', '--history', 'claude-code']).code, 0);
    assert.equal(m.resume(id).code, 0);
    assert.deepEqual(m.started(), { args: [`--resume=${id}`], cwd: m.project });
  });

  it("erases a deleted subagent's folder", async () => {
    const m = machine();
    await m.start();
    await m.send('SubagentStart', {
      agent_id: 'helper',
      agent_type: 'Explore',
      cwd: join(m.dir, 'telltale'),
    });
    runCli(m.box, ['sessions']);
    assert.ok(readFileSync(m.store.ledger).includes('telltale'));
    assert.equal(runCli(m.box, ['delete', '--yes', 'helper']).code, 0);
    assert.ok(!readFileSync(m.store.ledger).includes('telltale'));
  });
});
