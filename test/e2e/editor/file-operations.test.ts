import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { runHook } from '../../../src/hook/run';
import { eventually } from './support/eventually';
import { access, closeTabs, configure, project, runAndAccept } from './support/window';

const uri = vscode.Uri.file;

/** The editor carries this out as it does the Explorer's commands. */
async function apply(build: (edit: vscode.WorkspaceEdit) => void) {
  const edit = new vscode.WorkspaceEdit();
  build(edit);
  assert.ok(await vscode.workspace.applyEdit(edit));
}

/** These sessions run on the real clock, and would stay the newest in later tests. */
const started = [];

async function agentIn(folder, agent, common = {}) {
  const { host, ledger } = await access();
  const cwd = join(project(), folder);
  const session_id = randomUUID();
  const file = (name) => join(cwd, name);
  mkdirSync(cwd);
  started.push(session_id);
  return {
    session_id,
    cwd,
    file,
    put(name) {
      mkdirSync(dirname(file(name)), { recursive: true });
      writeFileSync(file(name), `${name}\n`);
    },
    hook: (hook_event_name, fields) =>
      runHook({
        store: host.store,
        args: [agent],
        env: process.env,
        now: () => new Date(),
        readPayload: async () =>
          Buffer.from(JSON.stringify({ session_id, cwd, hook_event_name, ...common, ...fields })),
      }),
    expectFiles: (expected) =>
      eventually(async () => {
        await ledger.sync();
        const { files } = await ledger.api.files(session_id);
        assert.deepEqual(
          files.map(({ path, status }) => `${status} ${relative(cwd, path)}`),
          expected,
        );
      }),
  };
}

describe('creating, renaming, copying and deleting in the editor', () => {
  before(() => configure('hookBudgetMs', 20_000));
  after(() => configure('hookBudgetMs', undefined));
  afterEach(closeTabs);
  afterEach(async () => {
    for (const session of started.splice(0)) await (await access()).ledger.api.delete(session);
  });

  it("is the person's during an agent's command, in the list and after a revert", async () => {
    const { session_id, cwd, file, put, hook, expectFiles } = await agentIn('explorer', 'claude-code');
    ['old.txt', 'gone.txt', 'original.txt', 'moving/a.txt', 'doomed/sub/b.txt'].forEach(put);
    const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'call' };
    await hook('SessionStart', { source: 'startup' });
    await hook('PreToolUse', call);
    await apply((edit) => edit.createFile(uri(file('created.txt'))));
    await apply((edit) => {
      edit.renameFile(uri(file('old.txt')), uri(file('renamed.txt')));
      edit.renameFile(uri(file('moving')), uri(file('moved')));
    });
    await apply((edit) => edit.deleteFile(uri(file('gone.txt'))));
    await apply((edit) => edit.deleteFile(uri(file('doomed')), { recursive: true }));
    await eventually(async () => {
      if (existsSync(file('original copy.txt'))) return;
      await vscode.commands.executeCommand('revealInExplorer', uri(file('original.txt')));
      await vscode.commands.executeCommand('filesExplorer.copy');
      await vscode.commands.executeCommand('filesExplorer.paste');
      assert.ok(existsSync(file('original copy.txt')));
    });
    put('made.txt');
    await hook('PostToolUse', call);

    await expectFiles(['added made.txt']);
    await runAndAccept('agentLineage.revert', session_id);
    assert.deepEqual(readdirSync(cwd).sort(), [
      'created.txt',
      'moved',
      'original copy.txt',
      'original.txt',
      'renamed.txt',
    ]);
  });

  it("is the agent's if it edits through the editor", async () => {
    const common = { cursor_version: '2.4.0' };
    const agent = await agentIn('through-editor', 'cursor', common);
    const { file, put, hook, expectFiles, session_id, cwd } = agent;
    Object.assign(common, { conversation_id: session_id, workspace_roots: [cwd] });
    put('old.txt');
    await hook('sessionStart', {});
    async function edit(tool_name, name, build) {
      const call = { tool_name, tool_input: { file_path: file(name) }, tool_use_id: name };
      await hook('preToolUse', call);
      await apply(build);
      await hook('postToolUse', call);
    }
    await edit('Write', 'new.txt', (change) =>
      change.createFile(uri(file('new.txt')), { contents: Buffer.from('new\n') }),
    );
    await edit('Delete', 'old.txt', (change) => change.deleteFile(uri(file('old.txt'))));
    await expectFiles(['added new.txt', 'deleted old.txt']);
  });
});
