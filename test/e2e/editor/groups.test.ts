import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Recording } from './support/recording';
import { writeTranscript } from './support/transcript';
import { access, closeTabs, files, openedSides, project, record, run, text } from './support/window';

describe("what is not a root's own live work", () => {
  beforeEach(closeTabs);

  it('is imported once, and kept apart from later changes', async () => {
    const { home, store } = (await access()).host;
    assert.match(await run('agentLineage.importHistory'), /holds no Claude Code session of this workspace/);
    const id = writeTranscript(home, project(), 'Long ago', 'past.txt', 'a\n');
    assert.equal(await run('agentLineage.importHistory'), 'Imported 1 session with 1 change.');
    assert.equal(
      await run('agentLineage.importHistory'),
      'Imported 0 sessions with 0 changes, 1 already recorded.',
    );

    new Recording(store, { id, cwd: project() }).edit('past.txt', 'a\n', 'a\nb\nc\n');
    await files.expectRows(
      ['Long ago'],
      ['past.txt | pending +2 | modified', 'Imported history | 1 file +1'],
    );
    await files.expectRows(['Long ago', 'Imported history'], ['past.txt | pending +1 | added']);
    await files.click('Long ago', 'Imported history', 'past.txt');
    assert.deepEqual(await openedSides(), ['b\nc\n', 'a\nb\nc\n']);
  });

  it('is one collapsed group for a git operation', async () => {
    const changes = ['g1.txt', 'g2.txt'].map((path) => ({ path, before: 'main\n', after: 'next\n' }));
    (await record('Switcher'))
      .call({ tool: 'Bash', command: 'git checkout next', gitOperation: 'checkout', changes })
      .edit('own.txt', null, 'a\n');
    await files.expectRows(
      ['Switcher'],
      ['own.txt | pending +1 | added', 'git checkout | 2 files · Switcher · hh:mm'],
    );
    assert.equal(text(await files.rowAt('Switcher')), 'Switcher | Claude now · 1 waiting +1');
    assert.equal(
      (await files.rowAt('Switcher', 'git checkout')).collapsibleState,
      vscode.TreeItemCollapsibleState.Collapsed,
    );
    await files.click('Switcher', 'git checkout', 'g2.txt');
    assert.deepEqual(await openedSides(), ['main\n', 'next\n']);
  });

  it('is marked in words when someone changed the file in between, and left out of the diff', async () => {
    (await record('Interrupted'))
      .edit('mix.txt', 'a\nb\nc\n', 'A\nb\nc\n')
      .edit('mix.txt', 'A\nB\nc\n', 'A\nB\nC\n');
    await files.expectRows(
      ['Interrupted'],
      ['mix.txt | pending +2 −2 · changed by others in between | modified'],
    );
    await files.click('Interrupted', 'mix.txt');
    assert.deepEqual(await openedSides(), ['a\nB\nc\n', 'A\nB\nC\n']);
    await closeTabs();
    await run('agentLineage.openRecorded', (await files.rowAt('Interrupted', 'mix.txt')).row);
    assert.deepEqual(await openedSides(), ['a\nb\nc\n', 'A\nB\nC\n']);
  });

  it('is marked in words when someone has changed the file since', async () => {
    (await record('Overtaken')).edit('since.txt', null, 'a\n');
    await files.expectRows(['Overtaken'], ['since.txt | pending +1 | added']);
    writeFileSync(join(project(), 'since.txt'), 'a\nmine\n');
    await files.expectRows(['Overtaken'], ['since.txt | pending +1 · changed since by you | added']);
    assert.match(
      (await files.rowAt('Overtaken', 'since.txt')).accessibilityInformation.label,
      /since by you/,
    );
  });
});
