import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { mkdtempSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { eventually } from './support/eventually';
import { catchUpWithTheClock, CODEX, Recording } from './support/recording';
import { expectBadge, expectRow, freshRepository } from './support/repository';
import {
  access,
  closeTabs,
  configure,
  files,
  FOLD,
  onlyTab,
  openedSides,
  project,
  record,
  run,
  runAndAccept,
  runOn,
  sessions,
  text,
  wordsOf,
} from './support/window';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** Earlier suites may leave unattributed changes, which no deletion of a session removes. */
const expectTop = (expected) =>
  eventually(async () => {
    const rows = (await files.rowsUnder()).filter(({ label }) => label !== 'Unattributed');
    assert.deepEqual(
      rows.map(({ label, collapsibleState }) => [label, collapsibleState]),
      expected,
    );
  });

describe('what is waiting', () => {
  const start = freshRepository();

  it('comes first, and goes into the fold as the person commits it', async () => {
    const git = await start({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
    git.edit(await record('Older'), 'a.txt', 'a\nA\n');
    const newer = await record('Newer', { source: CODEX });
    git.edit(newer, 'b.txt', 'B\n');
    git.edit(newer, 'c.txt', 'c\n');
    await record('Only talk');
    await expectTop([
      ['Newer', Expanded],
      ['Older', Collapsed],
    ]);
    await expectRow(['Newer'], 'Codex now · 2 waiting +2 −1');
    await expectBadge(3);
    await sessions.rowAt('Only talk');

    const first = git.commit('b.txt', 'c.txt');
    await expectTop([
      ['Older', Expanded],
      [FOLD, Collapsed],
    ]);
    await expectBadge(1);
    await files.expectRows([FOLD], [`Newer | Codex now · committed on main in ${first} · 2 files +2 −1`]);
    await files.expectRows(
      [FOLD, 'Newer'],
      [
        `committed on main in ${first}`,
        `b.txt | committed in ${first} · +1 −1 | modified`,
        `c.txt | committed in ${first} · +1 | added`,
      ],
    );
    await expectRow(['Older'], 'Claude now · 1 waiting +1');
    assert.equal(text(await sessions.rowAt('Newer')), 'Newer | Codex now · main · running · 2 files');
    const { id } = (await files.rowAt('Newer')).row.origins[0];
    await run('agentLineage.showDetails', id);
    assert.match(await wordsOf(`session ${id}`), new RegExp(`Branch main .*Commits ${first}`));

    git.commit();
    await expectTop([[FOLD, Expanded]]);
    await expectBadge(0);
  });

  it('is revealed, stepped through and narrowed to in the fold, and a session without changes is not', async () => {
    const git = await start({});
    const done = await record('Done');
    for (const name of ['1.txt', '2.txt']) git.edit(done, name, `${name}\n`);
    git.edit(await record('Also done'), '3.txt', '3\n');
    git.commit();
    git.edit(await record('Open'), '4.txt', '4\n');
    const talk = await record('Talk');
    await expectTop([
      ['Open', Expanded],
      [FOLD, Collapsed],
    ]);

    await run('agentLineage.revealInFiles', done.session.id);
    await files.expectSelected('Done');
    for (const [direction, stop] of [
      ['next', '1.txt'],
      ['next', '2.txt'],
      ['previous', '1.txt'],
      ['previous', '1.txt'],
    ]) {
      await run(`agentLineage.${direction}Change`);
      await files.expectSelected(stop);
    }
    await sessions.rowAt('Talk');
    await run('agentLineage.revealInFiles', talk.session.id);
    await files.expectSelected('1.txt');
    assert.equal((await access()).files.view.description, '');

    await run('agentLineage.narrow', done.session.id);
    await expectBadge(0);
    await run('agentLineage.clearNarrowing');
    await expectBadge(1);
  });

  it('follows a stash, a checkout and a push that are made outside the editor', async () => {
    const git = await start({ 'a.txt': 'a\n' });
    const session = await record('Travels');
    git.edit(session, 'a.txt', 'a\nb\n');
    await expectRow(['Travels', 'a.txt'], 'pending +1 | modified');
    git.git('stash');
    await expectRow(['Travels', 'a.txt'], 'stashed · +1 | modified');
    git.git('checkout', '-b', 'topic/one');
    git.git('stash', 'pop');
    await expectBadge(1);

    const hash = git.commitBy(session);
    await expectRow(['Travels', 'a.txt'], `committed in ${hash} · not pushed · +1 | modified`);
    const remote = mkdtempSync(join(homedir(), 'remote-'));
    git.git('init', '--bare', remote);
    git.git('remote', 'add', 'origin', remote);
    git.git('push', 'origin', 'topic/one');
    await expectRow(['Travels'], `Claude now · committed on topic/one in ${hash} · 1 file +1`);
    await expectBadge(0);
  });

  it('names who overwrote a change, or changed the file since', async () => {
    const git = await start({ 'ids.js': 'cap = 1\n', 'kept.txt': 'a\n', 'gone.txt': 'a\n' });
    git.edit((await record('First')).end(), 'ids.js', 'cap = 2\n');
    git.edit(await record('Raise the id cap', { source: CODEX }), 'ids.js', 'cap = 3\n');
    await expectRow(['First', 'ids.js'], 'overwritten by Codex: Raise the id cap · +1 −1 | modified');
    await expectRow(['First'], 'Claude now · overwritten by Codex: Raise the id cap · 1 file +1 −1');

    const other = await record('Touched');
    for (const name of ['kept.txt', 'gone.txt']) git.edit(other, name, 'a\nb\n');
    await expectRow(['Touched', 'gone.txt'], 'pending +1 | modified');
    git.write('kept.txt', 'mine\na\nb\n');
    git.git('checkout', 'gone.txt');
    await files.expectRows(
      ['Touched'],
      ['kept.txt | pending +1 · changed since by you | modified', 'gone.txt | undone · +1 | modified'],
    );
  });

  it('is told for each turn and folder', async () => {
    const git = await start({});
    const session = (await record('Parts')).prompt('One');
    git.edit(session, 'lib/a.txt', 'a\n');
    const hash = git.commit();
    git.edit(session.prompt('Two'), 'src/b.txt', 'b\n');
    await run('agentLineage.viewAsTree');
    try {
      await files.expectRows(['Parts'], [`lib | committed in ${hash} · 1 file +1`, 'src | 1 waiting +1']);
    } finally {
      await run('agentLineage.viewAsList');
    }
    await run('agentLineage.groupByTurn');
    await files.expectRows(
      ['Parts'],
      ['Two | 1 waiting +1 · hh:mm', `One | committed in ${hash} · 1 file +1 · hh:mm`],
    );
  });

  it('shows a collision on both sides and in the status bar, until one session ends', async () => {
    const git = await start({ 'both.txt': '1\n2\n3\n' });
    const [left, right] = [await record('Left'), await record('Right', { source: CODEX })];
    git.edit(left, 'both.txt', 'L\n2\n3\n');
    git.edit(right, 'both.txt', 'L\n2\nR\n');
    await expectRow(['Left'], 'Claude now · 1 waiting +1 −1 · collides with Codex: Right');
    await expectRow(['Right'], 'Codex now · 1 waiting +1 −1 · collides with Claude Code: Left');
    await expectRow(['Right', 'both.txt'], 'collides with Claude Code: Left · pending +1 −1 | modified');
    assert.match((await files.rowAt('Left', 'both.txt')).description, /^collides with Codex: Right/);
    const { running } = await access();
    await eventually(() => assert.equal(running.text, '$(warning) Codex and Claude collide in both.txt'));
    await files.click('Right', 'Collides with Claude Code: Left');
    await files.expectSelected('Left');

    left.end();
    await expectRow(['Right'], 'Codex now · 1 waiting +1 −1');
    await eventually(() => assert.equal(running.text, '$(pulse) Right · 1 waiting +1 −1'));
  });

  it("warns of the person's erased lines, opens them, and lets the file be ticked", async () => {
    const git = await start({ 'notes.md': 'one\n', 'only.md': 'one\n' });
    const session = await record('Eraser');
    git.edit(session, 'notes.md', 'one\ntwo\n');
    git.write('notes.md', 'one\ntwo\nmy line\n');
    git.edit(session, 'notes.md', 'one\ntwo\n');
    git.write('only.md', 'one\nmy other line\n');
    git.edit(session, 'only.md', 'one\n');
    await expectRow(['Eraser', 'only.md'], 'erased 1 of your lines · −1 | modified');
    assert.match(
      (await files.rowAt('Eraser', 'notes.md')).description,
      /^erased 1 of your lines · pending \+1/,
    );

    await runOn('openErased', 'Eraser', 'notes.md');
    assert.deepEqual(await openedSides(), ['one\ntwo\nmy line\n', 'one\ntwo\n']);
    await closeTabs();
    await files.click('Eraser', 'only.md');
    assert.deepEqual(await openedSides(), ['one\nmy other line\n', 'one\n']);
    await expectBadge(2);
    await run('agentLineage.markReviewedAndNext');
    await expectBadge(1);
    assert.equal(
      (await files.rowAt('Eraser', 'only.md')).checkboxState.state,
      vscode.TreeItemCheckboxState.Checked,
    );
  });

  it('says "reverted by you" only of the prompt that was reverted', async () => {
    const git = await start({ 'a.txt': '1\n2\n3\n' });
    const session = await record('Twice');
    git.edit(session.prompt('First'), 'a.txt', 'first\n1\n2\n3\n');
    git.edit(session.prompt('Second'), 'a.txt', 'first\n1\n2\n3\nsecond\n');
    await run('agentLineage.groupByTurn');
    await runAndAccept('agentLineage.revert', (await files.rowAt('Twice', 'Second')).row);
    await expectRow(['Twice', 'Second', 'a.txt'], 'reverted by you · +1 | modified');
    await expectRow(['Twice', 'First', 'a.txt'], 'pending +1 | modified');
  });

  it('keeps a reverted line out of the diff and the patch when the session edits the file again', async () => {
    const git = await start({ 'a.txt': '1\n2\n3\n' });
    const session = await record('Again');
    git.edit(session, 'a.txt', 'reverted\n1\n2\n3\n');
    await runAndAccept('agentLineage.revert', (await files.rowAt('Again', 'a.txt')).row);
    catchUpWithTheClock();
    git.edit(session, 'a.txt', '1\n2\n3\nkept\n');
    await eventually(async () =>
      assert.match((await files.rowAt('Again', 'a.txt')).description, /^pending \+1( |$)/),
    );
    await files.click('Again', 'a.txt');
    assert.deepEqual(await openedSides(), ['1\n2\n3\n', '1\n2\n3\nkept\n']);

    const patch = join(homedir(), 'again.patch');
    await run('agentLineage.exportPatch', (await files.rowAt('Again')).row, vscode.Uri.file(patch));
    assert.deepEqual(readFileSync(patch, 'utf8').match(/^[+-]\w+$/gm), ['+kept']);
  });

  it('opens and exports the work in a worktree when the session changed nothing else', async () => {
    const git = await start({ '.gitignore': 'tree\n' });
    const worktree = join(project(), 'tree');
    git.git('worktree', 'add', worktree);
    const root = await record('Apart');
    const facts = { edge: 'session_spawn', parent: { id: root.session.id } };
    Recording.start(root.store, worktree, 'In the worktree', facts).edit('apart.txt', null, 'apart\n');
    await files.click('Apart', 'apart.txt');
    assert.equal(
      (await onlyTab()).input.modified.toString(),
      vscode.Uri.file(join(worktree, 'apart.txt')).toString(),
    );
    const patch = join(homedir(), 'apart.patch');
    await run('agentLineage.exportPatch', (await files.rowAt('Apart')).row, vscode.Uri.file(patch));
    assert.match(readFileSync(patch, 'utf8'), /^\+\+\+ b\/apart\.txt$/m);
  });

  it('names the later owner of a line beside its author, or alone', async () => {
    const git = await start({ 'a.js': 'old(1)\n' });
    git.edit(await record('Author'), 'a.js', 'old(1)\nadded(2)\n');
    git.edit(await record('Formatter'), 'a.js', 'old( 1 );\nadded( 2 );\n');
    await files.rowAt('Formatter', 'a.js');
    const uri = vscode.Uri.file(join(project(), 'a.js'));
    const editor = await vscode.window.showTextDocument(uri);
    const hoverAt = async (line) => {
      const hovers = await run('vscode.executeHoverProvider', uri, new vscode.Position(line, 0));
      return hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join();
    };
    try {
      await configure('blameHover', true);
      assert.match(await hoverAt(0), /No recorded change wrote its words.*Last changed by Formatter/s);
      assert.match(await hoverAt(1), /\*\*Author.*Last changed by Formatter/s);
    } finally {
      await configure('blameHover', undefined);
    }
    editor.selection = new vscode.Selection(0, 0, 0, 0);
    await runAndAccept('agentLineage.blameLine');
    await eventually(async () => assert.match((await onlyTab()).label, /^a\.js \(Formatter/));
  });
});
