import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { statusDecorations } from '../../../src/editor/files/status';
import { Workspace } from '../../../src/editor/workspace';
import { eventually } from './support/eventually';
import { executable, Recording, unknown } from './support/recording';
import {
  access,
  click,
  expectRows,
  files,
  project,
  record,
  rowAt,
  rowsUnder,
  run,
  text,
} from './support/window';

const expectRoot = (title, description) =>
  eventually(async () => assert.equal(text(await rowAt(title)), `${title} | ${description}`));

describe('Files Changed', () => {
  it('lists a file once with every origin, and nothing under a fork', async () => {
    const root = (await record('Fix the login')).edit('src/auth.ts', 'a\n', 'b\n');
    const child = root.subagent('Find the cause').edit('src/auth.ts', 'b\n', 'b\nc\n');
    child.subagent('Check it').edit('src/auth.ts', 'b\nc\n', 'b\nc\nd\n').edit('test.ts', null, 't\n');
    await record('Another way', { forkedFrom: root.session.id });

    await expectRoot('Another way', 'Claude Code · no files · fork of Fix the login');
    await expectRoot('Fix the login', 'Claude Code · 2 files +4 −1');
    await expectRows(['Another way'], ['No recorded changes']);
    await expectRows(
      ['Fix the login'],
      ['auth.ts | src · +3 −1 · 3 sessions | modified', 'test.ts | +1 | added'],
    );
    await expectRows(
      ['Fix the login', 'auth.ts'],
      ['Edit | Fix the login · hh:mm', 'Edit | Find the cause · hh:mm', 'Edit | Check it · hh:mm'],
    );
    const [newest, older] = await rowsUnder();
    const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    assert.deepEqual([newest.label, newest.collapsibleState], ['Another way', Expanded]);
    assert.deepEqual([older.label, older.collapsibleState], ['Fix the login', Collapsed]);
  });

  it('words every kind of file, and gives each status a letter', async () => {
    const moved = [
      { path: 'old.txt', before: 'm\n', after: null },
      { path: 'new.txt', before: null, after: 'm\n', movedFrom: 'old.txt' },
    ];
    (await record('Every kind'))
      .edit('added.txt', null, 'a\n')
      .edit('back.txt', 'a\n', 'b\n')
      .edit('back.txt', 'b\n', 'a\n')
      .edit('binary.dat', Buffer.of(0, 1), Buffer.of(0, 2))
      .edit('deleted.txt', 'a\n', null)
      .edit('endings.txt', 'a\r\n', 'a\n')
      .edit('huge.txt', unknown('too-large'), 'a\n')
      .edit('mode.sh', 'a\n', executable('a\n'))
      .call({ tool: 'Bash', command: 'mv old.txt new.txt', changes: moved })
      .call({ tool: 'Bash', command: 'make', gap: 'the time ran out' });

    await expectRows(
      ['Every kind'],
      [
        'added.txt | +1 | added',
        'back.txt | reverted',
        'binary.dat | binary | modified',
        'deleted.txt | −1 | deleted',
        'endings.txt | +1 −1 · line endings only | modified',
        'huge.txt | contents unknown | modified',
        'mode.sh | mode regular → executable | modified',
        'new.txt | from old.txt · observed | renamed',
        'Unknown change | Bash · the time ran out · Every kind · hh:mm',
      ],
    );
    const files = (await rowsUnder('Every kind')).filter(({ resourceUri }) => resourceUri);
    const letters = files.map(
      ({ resourceUri }) => statusDecorations.provideFileDecoration(resourceUri).badge,
    );
    assert.equal(letters.join(''), 'A=MDMMMR');
    assert.equal(files[3].accessibilityInformation.label, 'deleted.txt · Deleted · 1 line removed');
    assert.match(files[5].tooltip, /The contents before are unknown: the file is over the size limit/);
    assert.equal(
      text((await rowsUnder('Every kind', 'new.txt')).at(-1)),
      'Bash  mv old.txt new.txt | Every kind · observed · hh:mm',
    );
  });

  it('marks a session that was met midway', async () => {
    const met = Recording.meet((await access()).host.store, project(), 'Met midway');
    await expectRoot('Met midway', 'Claude Code · no files · legacy');
    met.edit('late.txt', null, 'a\n');
    await expectRoot('Met midway', 'Claude Code · 1 file +1 · partial since hh:mm');
  });

  it('keeps what the agent did not cause out of its root', async () => {
    (await record('Bystander')).notice('noticed.txt');
    await expectRows(['Unattributed'], ['noticed.txt | contents unknown | modified']);
    await expectRows(['Bystander'], ['No recorded changes']);
  });

  it('shows the roots of this workspace only', async () => {
    const { store } = (await access()).host;
    Recording.start(store, `${project()}-other`, 'Elsewhere').edit('a.txt', null, 'a\n');
    Recording.start(store, dirname(project()), 'Reaching in').edit(join(project(), 'in.txt'), null, 'a\n');
    await rowAt('Reaching in', 'in.txt');
    assert.ok(!(await rowsUnder()).some(({ label }) => label === 'Elsewhere'));
  });

  it('knows a folder by its real path too', async () => {
    const [real, link] = ['real', 'link'].map((name) => join(dirname(project()), name));
    mkdirSync(real);
    symlinkSync(real, link, 'junction');
    const workspace = await Workspace.of([{ name: 'link', uri: vscode.Uri.file(link), index: 0 }]);
    assert.equal(workspace.paths.length, 2);
    assert.deepEqual(workspace.split(join(real, 'src', 'a.ts')), { name: 'a.ts', folder: 'src' });
    assert.equal(workspace.shorten(`${real}-not${sep}a.ts`), `${real}-not${sep}a.ts`);
  });

  it('keeps the selection while changes arrive', async () => {
    const { view, tree } = (await access()).files;
    const root = (await record('Selected')).edit('m.txt', null, 'a\n');
    const { id } = await rowAt('Selected', 'm.txt');
    await files.select('Selected', 'm.txt');
    await eventually(() => assert.equal(view.selection.length, 1));
    const [before] = view.selection;

    root.edit('a.txt', null, 'a\n').edit('m.txt', 'a\n', 'a\nb\n');
    await eventually(() => {
      assert.equal(view.selection[0], before);
      const item = tree.getTreeItem(before.row);
      assert.deepEqual([item.id, item.description], [id, '+2']);
    });
  });

  it('refreshes only when the ledger has changed', async () => {
    const { ledger } = await access();
    await ledger.sync();
    let refreshes = 0;
    const listening = ledger.onDidChange(() => refreshes++);
    await ledger.sync();
    await ledger.sync();
    assert.equal(refreshes, 0);
    await run('agentLineage.refresh');
    listening.dispose();
    assert.equal(refreshes, 1);
  });

  it('pages files, changes and roots', async () => {
    const count = (length) => Array.from({ length }, (_, index) => index);
    const changes = count(204).map((index) => ({ path: `f${index}.txt`, before: null, after: 'a\n' }));
    const root = (await record('Long')).call({ tool: 'Write', changes });
    for (const index of count(51)) root.edit('busy.txt', `${index}\n`, `${index + 1}\n`);
    const expectLength = (labels, length) =>
      eventually(async () => assert.equal((await rowsUnder(...labels)).length, length));

    await click('Long', 'Show more files (5 left)');
    await expectLength(['Long'], 205);
    await click('Long', 'busy.txt', 'Show more changes');
    assert.deepEqual(
      (await rowsUnder('Long', 'busy.txt')).map(({ label }) => label),
      Array(51).fill('Edit'),
    );

    for (const index of count(25)) await record(`Root ${index}`);
    await rowAt('Root 24');
    assert.ok(!(await rowsUnder()).some(({ label }) => label === 'Long'));
    await click('Show more sessions');
    await rowAt('Long');
  });
});
