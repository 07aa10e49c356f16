import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Checkout } from './support/checkout';
import { eventually } from './support/eventually';
import { freshRepository } from './support/repository';
import { access, project, record, rowAt, run, runAndAccept } from './support/window';

const rowOf = async (...labels) => (await rowAt(...labels)).row;

describe('staging and committing in the editor', () => {
  const repositoryWith = freshRepository();

  /** Two sessions have each changed one line of `f`. */
  async function twoSessions(second = 'A\nB\n3\n') {
    const checkout = await repositoryWith({ f: '1\n2\n3\n' });
    checkout.git('config', 'user.name', 'Test');
    checkout.git('config', 'user.email', 'test@example.invalid');
    const first = await record('Fix the first');
    checkout.edit(first, 'f', 'A\n2\n3\n');
    checkout.edit(first, 'new', 'new\n');
    checkout.edit(await record('Fix the second'), 'f', second);
    await rowAt('Fix the second', 'f');
    return checkout;
  }

  it('stages a file without a question, and commits a session under its title', async () => {
    const checkout = await twoSessions();
    await run('agentLineage.stage', await rowOf('Fix the first', 'f'));
    assert.deepEqual([checkout.git('show', ':f'), checkout.git('ls-files')], ['A\n2\n3', 'f']);

    await runAndAccept('agentLineage.commit', await rowOf('Fix the second'));
    assert.equal(checkout.git('log', '-1', '--format=%s'), 'Fix the second');
    assert.deepEqual([checkout.git('show', 'HEAD:f'), checkout.git('show', ':f')], ['1\nB\n3', 'A\nB\n3']);
  });

  it('leaves out a hunk in which one session replaced the line of another', async () => {
    const checkout = await twoSessions('B\n2\n3\n');
    await runAndAccept('agentLineage.commit', await rowOf('Fix the first'));
    await runAndAccept('agentLineage.commit', await rowOf('Fix the second'));
    assert.deepEqual([checkout.git('show', 'HEAD:f'), checkout.git('show', 'HEAD:new')], ['1\n2\n3', 'new']);
  });

  it('takes the other session along by the row above the files', async () => {
    const checkout = await twoSessions('B\n2\n3\n');
    checkout.commit('new');
    const row = await rowOf('Fix the second');
    // If the plan opens between two of these keys, its first row ends the command, which is then run again.
    await eventually(async () => {
      let done = false;
      void run('agentLineage.commit', row).then(() => (done = true));
      await eventually(async () => {
        // These commands fail in the message's input box, which has no rows.
        for (const key of ['last', 'previous']) await Promise.allSettled([run(`quickInput.${key}`)]);
        await run('workbench.action.acceptSelectedQuickOpenItem');
        assert.ok(done);
      });
      assert.equal(checkout.git('show', 'HEAD:f'), 'B\n2\n3');
    });
  });

  it('saves an unsaved file first, and takes the touch-up in it', async () => {
    const checkout = await twoSessions();
    checkout.edit(await record('Write three'), 'three', 'x\ny\nz\n');
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(join(project(), 'three')));
    await editor.edit((edit) => edit.insert(new vscode.Position(1, 1), ' fixed'));
    await runAndAccept('agentLineage.commit', await rowOf('Write three'));
    assert.deepEqual([editor.document.isDirty, checkout.git('show', 'HEAD:three')], [false, 'x\ny fixed\nz']);
  });

  it('offers the title in the message box of Source Control, but never in place of what was typed', async () => {
    // The git extension throws when its repository is removed, so this one lies where no test clears up.
    const checkout = new Checkout(mkdtempSync(join(homedir(), 'scm-')), { f: '1\n', g: '1\n' });
    const session = await record('Offered title');
    for (const name of ['f', 'g']) checkout.edit(session, name, '2\n');
    const settings = vscode.workspace.getConfiguration('git');
    const { ledger } = await access();
    await settings.update('enabled', true, vscode.ConfigurationTarget.Global);
    try {
      const git = await vscode.extensions.getExtension('vscode.git').activate();
      await eventually(() => assert.ok(git.enabled));
      const { inputBox } = await git.getAPI(1).openRepository(vscode.Uri.file(checkout.top));
      await ledger.sync();
      const [{ id }] = await ledger.api.sessions();
      await run('agentLineage.stage', id);
      assert.deepEqual([inputBox.value, checkout.git('show', ':f')], ['Offered title', '2']);
      inputBox.value = 'Typed';
      checkout.edit(session, 'f', '3\n');
      await run('agentLineage.stage', id);
      assert.deepEqual([inputBox.value, checkout.git('show', ':f')], ['Typed', '3']);
    } finally {
      await settings.update('enabled', false, vscode.ConfigurationTarget.Global);
    }
  });
});
