import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { eventually } from './support/eventually';
import { unknown } from './support/recording';
import {
  access,
  bytesAt,
  closeTabs,
  files,
  onlyTab,
  openedSides,
  openTabs,
  project,
  record,
  run,
  runAndAccept,
  runOn,
  sessions,
} from './support/window';

/** Each file of the multi-file diff with its sides. The tab has them, although the stable types do not say so. */
function expectAllChanges(expected) {
  return eventually(async () => {
    const { textDiffs } = (await onlyTab()).input;
    const sides = ({ original, modified }) => Promise.all([original, modified].map(bytesAt));
    assert.deepEqual(
      (await Promise.all(textDiffs.map(sides))).map((pair) => pair.map(String)),
      expected,
    );
  });
}

describe('reading changes', () => {
  beforeEach(closeTabs);

  it('compares a row or the open diff with the current file', async () => {
    (await record('Compared'))
      .edit('now.txt', '0\n', '1\n')
      .call({ tool: 'Write', changes: [{ path: 'now.txt', before: '1\n', after: '2\n' }] });
    writeFileSync(join(project(), 'now.txt'), 'mine\n');
    await runOn('compareWithCurrent', 'Compared', 'now.txt', 'Write');
    assert.deepEqual(await openedSides(), ['2\n', 'mine\n']);
    await closeTabs();
    await files.click('Compared', 'now.txt', 'Edit');
    await onlyTab();
    await run('agentLineage.compareWithCurrent');
    await eventually(async () => assert.deepEqual(await openedSides(), ['1\n', 'mine\n']));
    await closeTabs();
    await runOn('compareWithCurrent', 'Compared', 'now.txt');
    assert.deepEqual(await openedSides(), ['2\n', 'mine\n']);
  });

  it('opens nothing for an unknown side or a file that is gone', async () => {
    (await record('Nothing')).edit('hidden.txt', null, unknown('too-large')).edit('gone.txt', null, 'a\n');
    writeFileSync(join(project(), 'hidden.txt'), 'large\n');
    rmSync(join(project(), 'gone.txt'));
    await runOn('compareWithCurrent', 'Nothing', 'gone.txt');
    await runOn('compareWithCurrent', 'Nothing', 'hidden.txt');
    await runOn('openFile', 'Nothing', 'gone.txt');
    assert.deepEqual(openTabs(), []);
  });

  it('goes from the own lines to the recorded sides', async () => {
    (await record('Own'))
      .edit('own-lines.txt', 'a\nb\nc\n', 'A\nb\nc\n')
      .edit('own-lines.txt', 'A\nB\nc\n', 'A\nB\nC\n');
    writeFileSync(join(project(), 'own-lines.txt'), 'a\nB\nc\n');
    await files.expectRows(
      ['Own'],
      ['own-lines.txt | undone · +2 −2 · changed by others in between | modified'],
    );
    await files.click('Own', 'own-lines.txt');
    assert.deepEqual(await openedSides(), ['a\nb\nc\n', 'A\nb\nC\n']);
    await run('agentLineage.openRecorded', (await onlyTab()).input.modified);
    await eventually(async () => assert.deepEqual(await openedSides(), ['a\nb\nc\n', 'A\nB\nC\n']));
    assert.equal((await onlyTab()).label, "own-lines.txt (with others' lines · Own)");
  });

  it('opens, reveals and copies the path of the file', async () => {
    const [relative, absolute] = [join('deep', 'place.txt'), join(project(), 'deep', 'place.txt')];
    (await record('Paths')).edit(relative, null, 'a\n');
    await runOn('copyRelativePath', 'Paths', 'place.txt');
    assert.equal(await vscode.env.clipboard.readText(), relative);
    await runOn('copyPath', 'Paths', 'place.txt', 'Edit');
    assert.equal(await vscode.env.clipboard.readText(), absolute);

    await vscode.env.clipboard.writeText('');
    await eventually(async () => {
      await runOn('revealInExplorer', 'Paths', 'place.txt');
      // The editor's own command, which takes the Explorer's selection.
      await run('copyFilePath');
      assert.equal(await vscode.env.clipboard.readText(), absolute);
    });
    await runOn('openFile', 'Paths', 'place.txt');
    assert.equal((await onlyTab()).input.uri.toString(), vscode.Uri.file(absolute).toString());
  });

  it('opens all changes of a root, a session or a turn, without the unknown and binary ones', async () => {
    const root = (await record('Together'))
      .prompt('One')
      .edit('all-a.txt', 'a\n', 'A\n')
      .edit('all-unknown.txt', unknown('too-large'), 'u\n')
      .edit('all.dat', Buffer.of(0, 1), Buffer.of(0, 2));
    root
      .prompt('Two')
      .edit('all-b.txt', 'b\n', 'B\n')
      .delegate('Aide', 'Help')
      .edit('all-c.txt', 'c\n', 'C\n');
    const [a, b, c] = ['a', 'b', 'c'].map((letter) => [`${letter}\n`, `${letter.toUpperCase()}\n`]);
    await files.rowAt('Together', 'all-c.txt');
    await runOn('openAllChanges', 'Together');
    await expectAllChanges([a, b, c]);
    await eventually(async () => assert.equal((await onlyTab()).label, 'All Changes: Together (3 files)'));

    await closeTabs();
    await run('agentLineage.groupByTurn');
    try {
      await runOn('openAllChanges', 'Together', 'Two');
    } finally {
      await run('agentLineage.groupByFile');
    }
    await expectAllChanges([b, c]);

    await closeTabs();
    const { row } = await sessions.rowAt('Together', 'Aide');
    await run('agentLineage.openAllChanges', row);
    await expectAllChanges([c]);
    await eventually(() =>
      assert.ok(vscode.workspace.textDocuments.some((each) => each.getText() === 'C\n')),
    );
    await (await access()).ledger.api.delete(row.origins[0].id);
    await eventually(() => assert.deepEqual(openTabs(), []));

    await runAndAccept('agentLineage.openAllChanges');
    await expectAllChanges([a, b]);
  });

  it('steps through the files of one root, across folders', async () => {
    (await record('Neighbour')).edit('other.txt', null, 'o\n');
    const root = await record('Steps');
    for (const path of ['one/1.txt', 'one/2.txt', 'two/3.txt', '4.txt']) root.edit(path, null, `${path}\n`);
    await files.rowAt('Steps', '4.txt');
    await run('agentLineage.viewAsTree');
    try {
      await files.select('Steps');
      await files.expectSelected('Steps');
      const walk = { next: [1, 2, 3, 4, 4], previous: [3, 2, 1, 1] };
      for (const [direction, stops] of Object.entries(walk)) {
        for (const stop of stops) {
          await run(`agentLineage.${direction}Change`);
          await files.expectSelected(`${stop}.txt`);
          await eventually(async () =>
            assert.equal(basename((await onlyTab()).input.modified.path), `${stop}.txt`),
          );
        }
      }
    } finally {
      await run('agentLineage.viewAsList');
    }
  });

  it('misses no step while the view is redrawn again and again', async function () {
    this.timeout(180_000);
    const paths = Array.from({ length: 12 }, (_, index) => `busy${index % 3}/b${10 + index}.txt`).sort();
    const changes = paths.map((path) => ({ path, before: 'a\n', after: 'b\n' }));
    const busy = (await record('Busy')).call({ tool: 'Write', changes });
    await files.rowAt('Busy', basename(paths[0]));
    await run('agentLineage.viewAsTree');
    let writes = 0;
    const redraws = setInterval(() => busy.edit(`written${writes++}.txt`, null, 'w\n'), 260);
    try {
      await files.select('Busy');
      for (const path of paths) {
        await run('agentLineage.nextChange');
        await eventually(async () =>
          assert.equal(basename((await onlyTab()).input.modified.path), basename(path)),
        );
      }
    } finally {
      clearInterval(redraws);
      await run('agentLineage.viewAsList');
    }
  });

  it('steps onto the next page', async () => {
    const changes = Array.from({ length: 201 }, (_, index) => ({
      path: `p${100 + index}.txt`,
      before: 'a\n',
      after: null,
    }));
    (await record('Paged')).call({ tool: 'Write', changes });
    await files.select('Paged', 'p299.txt');
    await files.expectSelected('p299.txt');
    await run('agentLineage.nextChange');
    await files.expectSelected('p300.txt');
  });

  it("copies a session's summary from either view and from the palette", async () => {
    const root = (await record('Summed up')).prompt('Ask @someone').edit('summed.txt', null, 'a\n');
    root.delegate('Summing helper', 'Lend a hand').edit('lent.txt', null, 'b\n');
    const copiedBy = async (command) => {
      await vscode.env.clipboard.writeText('');
      await command();
      return vscode.env.clipboard.readText();
    };
    await files.rowAt('Summed up', 'lent.txt');
    const summary = await copiedBy(() => runOn('copySummary', 'Summed up'));
    assert.match(summary, /`Summed up`[^]*1\. `Ask @someone` — 2 files \+2 -0[^]*- `summed.txt` \+1/);

    const { row } = await sessions.rowAt('Summed up', 'Summing helper');
    const helpers = await copiedBy(() => run('agentLineage.copySummary', row));
    assert.match(helpers, /`Lend a hand` — 1 file/);
    assert.doesNotMatch(helpers, /someone|summed.txt/);
    assert.equal(await copiedBy(() => runAndAccept('agentLineage.copySummary')), summary);
  });
});
