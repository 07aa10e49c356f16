import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { eventually } from './support/eventually';
import { unknown } from './support/recording';
import {
  bytesAt,
  click,
  closeTabs,
  configure,
  openTabs,
  project,
  record,
  rowAt,
  rowsUnder,
  run,
  runAndAccept,
  runOn,
  sessions,
} from './support/window';

const pathOf = (name) => join(project(), name);
const onDisk = (name) => readFileSync(pathOf(name), 'utf8');
const open = (name) => vscode.window.showTextDocument(vscode.Uri.file(pathOf(name)), { preview: false });
const accepting = async (command, ...labels) =>
  runAndAccept(`agentLineage.${command}`, (await rowAt(...labels)).row);

function expectDiff(before, after) {
  return eventually(async () => {
    const { input } = vscode.window.tabGroups.activeTabGroup.activeTab;
    const sides = await Promise.all([input.original, input.modified].map(bytesAt));
    assert.ok(String(sides[0]) === before && String(sides[1]) === after);
  });
}

async function hoverAt({ document }, line) {
  const hovers = await run('vscode.executeHoverProvider', document.uri, new vscode.Position(line, 0));
  return hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join();
}

describe('acting on changes in the editor', () => {
  afterEach(closeTabs);

  it("reverts a root, keeps the person's later line, and undoes that", async () => {
    const root = (await record('Take back')).edit('back.txt', 'a\r\nb\r\nc\r\n', 'A\r\nb\r\nc\r\n');
    root.subagent('Maker').edit('made.txt', null, 'new\n');
    writeFileSync(pathOf('back.txt'), 'A\r\nb\r\nc\r\nmine\r\n');
    await rowAt('Take back', 'made.txt');

    await accepting('revert', 'Take back');
    assert.deepEqual(
      [onDisk('back.txt'), existsSync(pathOf('made.txt'))],
      ['a\r\nb\r\nc\r\nmine\r\n', false],
    );
    assert.match((await rowAt('Take back', 'back.txt')).description, /reverted by you/);

    await runAndAccept('agentLineage.undoRevert');
    assert.deepEqual([onDisk('back.txt'), onDisk('made.txt')], ['A\r\nb\r\nc\r\nmine\r\n', 'new\n']);
  });

  it('reverts one change, one file or one child, and nothing beside it', async () => {
    const root = (await record('Parts')).edit('two.txt', '1\n2\n3\n', 'I\n2\n3\n');
    root.call({ tool: 'Write', changes: [{ path: 'two.txt', before: 'I\n2\n3\n', after: 'I\n2\nIII\n' }] });
    root.edit('one.txt', 'old\n', 'new\n').subagent('Child').edit('child.txt', 'old\n', 'new\n');
    await rowAt('Parts', 'child.txt');
    const state = () => ['two.txt', 'one.txt', 'child.txt'].map(onDisk);

    await accepting('revert', 'Parts', 'two.txt', 'Edit');
    assert.deepEqual(state(), ['1\n2\nIII\n', 'new\n', 'new\n']);
    await accepting('revert', 'Parts', 'one.txt');
    assert.deepEqual(state(), ['1\n2\nIII\n', 'old\n', 'new\n']);
    await runAndAccept('agentLineage.revert', (await sessions.rowAt('Parts', 'Child')).row);
    assert.deepEqual(state(), ['1\n2\nIII\n', 'old\n', 'old\n']);
  });

  it('leaves alone a file with unsaved changes or an unknown before, and reverts the rest', async () => {
    (await record('Mixed'))
      .edit('dirty.txt', 'old\n', 'new\n')
      .edit('lost.txt', unknown('too-large'), 'new\n')
      .edit('plain.txt', 'old\n', 'new\n');
    await rowAt('Mixed', 'plain.txt');
    await (await open('dirty.txt')).edit((edit) => edit.insert(new vscode.Position(1, 0), 'typed'));
    await accepting('revert', 'Mixed');
    await run('workbench.action.revertAndCloseActiveEditor');
    assert.deepEqual(['dirty.txt', 'lost.txt', 'plain.txt'].map(onDisk), ['new\n', 'new\n', 'old\n']);
  });

  it('writes nothing if the plan is dismissed', async () => {
    (await record('Second thoughts')).edit('stays.txt', 'old\n', 'new\n');
    let done = false;
    void run('agentLineage.revert', (await rowAt('Second thoughts', 'stays.txt')).row).then(
      () => (done = true),
    );
    await eventually(async () => {
      await run('workbench.action.closeQuickOpen');
      assert.ok(done);
    });
    assert.equal(onDisk('stays.txt'), 'new\n');
  });

  it("restores to before a turn's prompt, or to before the one that is picked for a session", async () => {
    const root = await record('Rewind');
    root.prompt('First').edit('steps.txt', '0\n', '1\n');
    root.prompt('Second').edit('steps.txt', '1\n', '2\n');
    root.prompt('Third').edit('steps.txt', '2\n', '3\n').subagent('Helper').edit('helped.txt', null, 'new\n');
    await rowAt('Rewind', 'helped.txt');
    await runAndAccept('agentLineage.restoreToPrompt', (await rowAt('Rewind')).row);
    assert.deepEqual([onDisk('steps.txt'), existsSync(pathOf('helped.txt'))], ['2\n', false]);
    await run('agentLineage.groupByTurn');
    try {
      assert.match((await rowAt('Rewind', 'First')).contextValue, /\bturn\b/);
      await accepting('restoreToPrompt', 'Rewind', 'First');
    } finally {
      await run('agentLineage.groupByFile');
    }
    assert.equal(onDisk('steps.txt'), '0\n');
  });

  it('takes a doubtful change from its session, and gives it back', async () => {
    const root = (await record('Doubt')).edit('sure.txt', 'old\n', 'new\n');
    root.call({
      tool: 'Bash',
      command: 'make',
      changes: [{ path: 'unsure.txt', before: 'old\n', after: 'new\n' }],
    });
    const isOffered = async (...labels) =>
      /\bdoubtful\b/.test((await rowAt('Doubt', ...labels)).contextValue);
    const names = async () => (await rowsUnder('Doubt')).map(({ label }) => label);
    assert.deepEqual(
      [
        await isOffered('unsure.txt'),
        await isOffered('unsure.txt', 'Bash  make'),
        await isOffered('sure.txt'),
        await isOffered('sure.txt', 'Edit'),
      ],
      [true, true, false, false],
    );
    await runOn('disown', 'Doubt', 'unsure.txt', 'Bash  make');
    await eventually(async () => assert.deepEqual(await names(), ['sure.txt']));
    await rowAt('Unattributed', 'unsure.txt');
    await runAndAccept('agentLineage.undoDisown');
    await eventually(async () => assert.deepEqual(await names(), ['sure.txt', 'unsure.txt']));
  });

  it('exports a patch that git applies', async () => {
    (await record('Export')).edit('sent.txt', 'old\n', 'new').edit('added.txt', null, 'added\n');
    await rowAt('Export', 'added.txt');
    const cwd = mkdtempSync(join(homedir(), 'apply-'));
    await run('agentLineage.exportPatch', (await rowAt('Export')).row, vscode.Uri.file(join(cwd, 'x.patch')));
    writeFileSync(join(cwd, 'sent.txt'), 'old\n');
    execFileSync('git', ['apply', 'x.patch'], { cwd });
    const applied = ['sent.txt', 'added.txt'].map((name) => readFileSync(join(cwd, name), 'utf8'));
    assert.deepEqual(applied, ['new', 'added\n']);
  });

  it("lists a file's changes across roots, newest first, and opens one", async () => {
    (await record('Earlier')).edit('story.txt', null, 'one\n');
    (await record('Later')).edit('story.txt', 'one\n', 'two\n');
    await open('story.txt');
    await runAndAccept('agentLineage.fileHistory');
    await expectDiff('one\n', 'two\n');
    await closeTabs();
    await accepting('fileHistory', 'Earlier', 'story.txt');
    await expectDiff('one\n', 'two\n');
  });

  it("opens the change that wrote the cursor's line, and none for a line that is nobody's", async () => {
    (await record('First hand')).edit('lines.txt', 'old\n', 'old\nfirst\n');
    (await record('Second hand')).edit('lines.txt', 'old\nfirst\n', 'old\nfirst\nsecond\n');
    const editor = await open('lines.txt');
    await run('agentLineage.blameLine');
    assert.equal(openTabs().length, 1);
    editor.selection = new vscode.Selection(1, 0, 1, 0);
    await runAndAccept('agentLineage.blameLine');
    await expectDiff('old\n', 'old\nfirst\n');
  });

  it('opens the change that wrote a line on either side of a diff', async () => {
    (await record('Left hand')).edit('sides.txt', 'top\n', 'top\nleft\n');
    (await record('Right hand')).edit('sides.txt', 'top\nleft\n', 'top\nright\n');
    const blameOn = async (side, scheme) => {
      await run(`workbench.action.compareEditor.focus${side}Side`);
      await eventually(() => {
        const { document } = vscode.window.activeTextEditor;
        assert.deepEqual(
          [document.uri.scheme, document.lineAt(1).text],
          [scheme, side === 'Primary' ? 'right' : 'left'],
        );
      });
      vscode.window.activeTextEditor.selection = new vscode.Selection(1, 0, 1, 0);
      await runAndAccept('agentLineage.blameLine');
    };
    for (const [openDiff, scheme] of [
      [() => click('Right hand', 'sides.txt'), 'file'],
      [() => runOn('openRecorded', 'Right hand', 'sides.txt'), 'agent-lineage'],
    ]) {
      await openDiff();
      await blameOn('Secondary', 'agent-lineage');
      await expectDiff('top\n', 'top\nleft\n');
      await closeTabs();
      await openDiff();
      await blameOn('Primary', scheme);
      await eventually(() =>
        assert.match(
          vscode.window.tabGroups.activeTabGroup.activeTab.input.modified.authority,
          /^after\.\d+\.\w+\.\w+$/,
        ),
      );
      await expectDiff('top\nleft\n', 'top\nright\n');
      await closeTabs();
    }
  });

  describe('the blame hover', () => {
    afterEach(() => configure('blameHover', undefined));

    it('is off until it is turned on, follows unsaved edits, and keeps markup as text', async () => {
      const root = (await record('Hover [x](command:quit)')).prompt('See https://example.com **now**');
      root.call({
        tool: 'Bash',
        command: 'echo `id`',
        changes: [{ path: 'hover.txt', before: 'old\n', after: 'old\nnew\n' }],
      });
      await rowAt('Hover [x](command:quit)', 'hover.txt');
      const editor = await open('hover.txt');
      assert.equal(await hoverAt(editor, 1), '');

      await configure('blameHover', true);
      const shown = await hoverAt(editor, 1);
      assert.match(shown.replaceAll('\\', ''), /Hover \[x.*See https:.*Bash · echo `id` · observed/s);
      assert.doesNotMatch(shown, /\]\(|:\/\/|\*\*now|[^\\]`/);
      assert.equal(await hoverAt(editor, 0), '');

      await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), 'typed\n'));
      assert.deepEqual([await hoverAt(editor, 1), await hoverAt(editor, 2)], ['', shown]);
      await run('workbench.action.revertAndCloseActiveEditor');
    });

    it('answers for a wholly rewritten file of 50,000 lines, whose diff opens too', async () => {
      const [before, after] = ['was', 'is'].map((word) =>
        Array.from({ length: 50_000 }, (_, line) => `${word} ${line}\n`).join(''),
      );
      (await record('Rewrite')).edit('long.txt', before, after);
      const { description, command } = await rowAt('Rewrite', 'long.txt');
      assert.match(description, /\+50000 −50000/);
      await configure('blameHover', true);
      assert.match(await hoverAt(await open('long.txt'), 49_999), /Rewrite/);
      await run(command.command, ...command.arguments);
      await expectDiff(before, after);
    });
  });
});
