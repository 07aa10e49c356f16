import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from './support/eventually';
import { access, files, record, run } from './support/window';

const expectBadge = (value) =>
  eventually(async () => assert.equal((await access()).files.view.badge?.value, value));

const expectTicked = (root, labels) =>
  eventually(async () => {
    const isTicked = ({ checkboxState }) => checkboxState?.state === vscode.TreeItemCheckboxState.Checked;
    assert.deepEqual(
      (await files.rowsUnder(root)).filter(isTicked).map(({ label }) => label),
      labels,
    );
  });

describe('the progress of a review', () => {
  afterEach(() => run('agentLineage.clearNarrowing'));

  it('is ticked and counted, and a new change takes its tick away', async () => {
    const root = (await record('To review')).edit('r1.txt', null, 'a\n').edit('r2.txt', null, 'a\n');
    const { row } = await files.rowAt('To review');
    await run('agentLineage.narrow', row);
    await expectBadge(2);
    await run('agentLineage.markReviewed', row);
    await expectTicked('To review', ['r1.txt', 'r2.txt']);
    await expectBadge(undefined);

    root.edit('r1.txt', 'a\n', 'b\n');
    await expectTicked('To review', ['r2.txt']);
    await expectBadge(1);
    await run('agentLineage.markUnreviewed', row);
    await expectTicked('To review', []);
    await expectBadge(2);
  });
});

describe('the status bar', () => {
  it('shows a running session, with its title as text, until it ends', async () => {
    const { running } = await access();
    const root = (await record('Fix $(bug) now')).prompt('Go').edit('running.txt', null, 'a\n');
    await eventually(() =>
      assert.match(running.text, /^\$\(pulse\) Fix \$\u200b\(bug\) now · 1 waiting \+1/),
    );
    await run(running.command.command, ...running.command.arguments);
    await files.expectSelected('Fix $(bug) now');
    root.end();
    await eventually(() => assert.doesNotMatch(running.text, /Fix/));
  });
});
