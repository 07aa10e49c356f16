import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './support/eventually';
import { beginCommand } from './support/hooks';
import { access, closeTabs, configure, project, runAndAccept } from './support/window';

describe("a person's save during an agent's command", () => {
  before(() => configure('hookBudgetMs', 20_000));
  after(() => configure('hookBudgetMs', undefined));
  afterEach(closeTabs);

  it('stays theirs, in the list and after a revert', async () => {
    const { ledger } = await access();
    const cwd = join(project(), 'saving');
    mkdirSync(cwd);
    const [both, mine] = ['both.txt', 'mine.txt'].map((name) => join(cwd, name));
    for (const path of [both, mine]) writeFileSync(path, '1\n2\n3\n');

    const { session, end } = await beginCommand(cwd);
    for (const path of [both, mine]) {
      const editor = await vscode.window.showTextDocument(vscode.Uri.file(path));
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'typed\n'));
      await editor.document.save();
    }
    await closeTabs();
    writeFileSync(both, 'typed\n1\n2\n3\nmade\n');
    await end();

    await eventually(async () => {
      await ledger.sync();
      const { files } = await ledger.api.files(session);
      assert.deepEqual(
        files.map(({ path, added, removed }) => [path, added, removed]),
        [[both, 1, 0]],
      );
    });
    await runAndAccept('agentLineage.revert', session);
    for (const path of [both, mine]) assert.equal(readFileSync(path, 'utf8'), 'typed\n1\n2\n3\n');
  });
});
