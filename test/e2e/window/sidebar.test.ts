// Both views, the pages and the dialogs of the packaged extension. No agent runs here.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { deliver } from '../../../src/store/inbox';
import { repository } from '../../support/repository';
import { sandbox } from '../../support/sandbox';
import {
  activeTab,
  chooseFromMenu,
  clickRow,
  expand,
  imageWidths,
  notifications,
  pressInline,
  SIDE_BY_SIDE,
  soon,
  VIEW,
  withEditor,
} from '../editor/support/page';
import { holdPort, httpSender, producer, textPart } from '../editor/support/producer';
import { Recording } from '../editor/support/recording';
import { writeTranscript } from '../editor/support/transcript';

const SESSIONS = 'Sessions';

function recordEveryKind({ store, project }, past) {
  Recording.meet(store, project, 'An old conversation').subagent('Survey the code');
  new Recording(store, { id: past, cwd: project }).edit('src/index.ts', 'a\n', 'b\n').end();
  writeFileSync(join(project, 'src', 'index.ts'), 'mine\n');

  const root = Recording.start(store, project, 'Fix the login test');
  Recording.start(store, project, 'Try another way', { forkedFrom: root.session.id }).end();
  root.prompt('The login test fails since the last merge.\nFind out why, and fix it.');
  const finder = root.delegate('Find the cause', 'Run the login test and trace the failure to its source.');
  finder
    .delegate('Check the fixtures', 'Do the fixtures have every field?')
    .edit('fixtures.json', null, '[]\n');
  finder.call({
    tool: 'Bash',
    command: "sed -i 's/a/A/' src/auth.ts && npm test",
    changes: [{ path: 'src/auth.ts', before: 'a\nb\nc\n', after: 'A\nb\nc\n' }],
  });
  root.delegate('Take notes', 'Write down the secret recipe.').edit('notes.md', null, 'n\n');
  root.spawn('Review the patch').end();
  const pulled = ['package.json', 'README.md'].map((path) => ({ path, before: '1\n', after: '2\n' }));
  root
    .prompt('Pull first, then finish the fix.')
    .call({ tool: 'Bash', command: 'git pull', gitOperation: 'pull', changes: pulled })
    .edit('src/auth.ts', 'A\nB\nc\n', 'A\nB\nC\n')
    .task('after', '1', 'create', { subject: 'Reproduce the failure', status: 'completed' })
    .task('after', '2', 'create', { subject: 'Fix the null user', status: 'in_progress' })
    .task('before', '3', 'create', { subject: 'Add a regression test' })
    .move('after', 'src');
}

/** The frame of the page that shows these words. */
function pageWith({ page }, words) {
  return soon(async () => {
    for (const frame of page.frames())
      if (await frame.locator('main', { hasText: words }).isVisible()) return frame;
    assert.fail(`No page shows "${words}".`);
  });
}

const hasRow = (editor, view, words) =>
  editor.waitForRows(view, (rows) => rows.some((row) => row.includes(words)));

describe('the sidebar', () => {
  for (const theme of ['light', 'dark']) {
    it(`shows every kind of row and page in a ${theme} theme`, async () => {
      const box = sandbox();
      const past = writeTranscript(box.home, box.project, 'Tidy imports', 'src/order.ts', 'o\n');
      await withEditor(box, { theme }, async (editor) => {
        const { page } = editor;
        await page.setViewportSize({ width: 1280, height: 1250 });
        const importing = page.getByRole('button', { name: 'Import Past Sessions' });
        await importing.waitFor();
        await editor.screenshot(`sidebar-welcome-${theme}`);
        await importing.click();
        await notifications(editor).getByText('Imported 1 session with 1 change.').waitFor();
        await editor.runCommand('Notifications: Clear All Notifications');

        recordEveryKind(box, past);
        await hasRow(editor, SESSIONS, 'Workspace changes');
        const dialog = page.locator('.monaco-dialog-box');
        await chooseFromMenu(editor, SESSIONS, 'Take notes', 'Delete Session…', dialog);
        await dialog.getByText('This erases this session: 1 prompt, 1 call').waitFor();
        await editor.screenshot(`sidebar-delete-${theme}`);
        await dialog.getByRole('button', { name: 'Delete' }).click();
        await editor.waitForRows(SESSIONS, (rows) => !rows.some((row) => row.includes('Take notes')));
        // Files Changed follows a moment later, and moves the file's row.
        await expand(editor, 'Fix the login test');
        await hasRow(editor, VIEW, 'by a deleted session');

        for (const label of [
          'notes.md',
          'auth.ts',
          'git pull',
          'Nothing waiting',
          'Tidy imports',
          'Imported history',
        ])
          await expand(editor, label);
        for (const label of [
          'Tasks',
          'Workspace changes',
          'Try another way',
          'Survey the code',
          'An old conversation',
        ])
          await expand(editor, label, SESSIONS);
        await hasRow(editor, VIEW, 'Take notes (deleted)');
        const marked = (label, mark) => editor.row(SESSIONS, label).filter({ hasText: mark });
        await chooseFromMenu(
          editor,
          SESSIONS,
          'Try another way',
          'Pin Session',
          marked('Try another way', 'pinned'),
        );
        await editor.runCommand('Agent Lineage: Show Archived Sessions');
        await chooseFromMenu(
          editor,
          SESSIONS,
          'Review the patch',
          'Archive Session',
          marked('Review the patch', 'archived'),
        );

        await pressInline(
          editor,
          "Bash  sed -i 's/a/A/' src/auth.ts && n…",
          'Why Did This Change?',
          activeTab(editor, 'Why: auth.ts'),
        );
        const why = await pageWith(editor, 'Why did auth.ts change?');
        assert.equal(
          await why.locator('ol').evaluate((list) => getComputedStyle(list).listStyleType),
          'none',
        );
        await editor.screenshot(`sidebar-why-${theme}`);
        await why.getByRole('link', { name: 'Fix the login test' }).first().click();
        const details = await pageWith(editor, 'Pull first, then finish the fix.');
        assert.doesNotMatch(await details.locator('main').innerText(), /secret recipe/);
        await details.getByRole('link', { name: 'Show its files' }).click();
        await hasRow(editor, VIEW, 'Show All Sessions');
        await editor.screenshot(`sidebar-details-${theme}`);
      });
    });
  }

  it('deletes a session with its separate subagents, and leaves no id on its page', async () => {
    const box = sandbox();
    const old = Recording.meet(box.store, box.project, 'An old conversation');
    old.subagent('Survey the code');
    old.subagent('Read the tests');
    Recording.start(box.store, box.project, 'Unrelated');
    await withEditor(box, {}, async (editor) => {
      const title = 'An old conversation';
      await hasRow(editor, SESSIONS, 'Read the tests');
      await chooseFromMenu(editor, SESSIONS, title, 'Show Session Details', activeTab(editor, title));
      const dialog = editor.page.locator('.monaco-dialog-box');
      await chooseFromMenu(editor, SESSIONS, title, 'Delete Session…', dialog);
      await dialog.getByText('It also started 2 subagents').waitFor();
      await editor.screenshot('sidebar-delete-all');
      await dialog.getByRole('button', { name: 'Delete with 2 subagents' }).click();
      await editor.page.getByText(`Deleted "${title}" with 2 subagents`).first().waitFor();
      await editor.waitForRows(SESSIONS, (rows) => rows.length === 1 && rows[0].includes('Unrelated'));
      await pageWith(editor, 'That session was deleted');
      await editor.screenshot('sidebar-deleted-all');
    });
  });

  it('shows an uploaded image and rejected events, and cancels an import', async () => {
    const box = sandbox();
    const { port, release } = await holdPort();
    await release();
    await withEditor(box, { settings: SIDE_BY_SIDE }, async (editor) => {
      const { page } = editor;
      // code-server is a remote window, which takes machine settings from the remote's own file.
      const machine = join(editor.profile, 'data', 'Machine');
      const receiver = { 'agentLineage.httpReceiver.enabled': true, 'agentLineage.httpReceiver.port': port };
      mkdirSync(machine, { recursive: true });
      writeFileSync(join(machine, 'settings.json'), JSON.stringify(receiver));
      await page.reload();
      await editor.openContainer();
      const { send, uploadImage } = httpSender(box.store, port);
      const report = producer(box.project, 'Redraw the logo');
      const before = await soon(() => uploadImage(readFileSync(join(repository, 'media', 'icon.png'))));
      const after = await uploadImage(
        await page.screenshot({ clip: { x: 0, y: 0, width: 200, height: 200 } }),
      );
      await send(report('logo.png', before, after));
      await clickRow(editor, 'logo.png');
      await soon(async () => assert.deepEqual(await imageWidths(editor), [200, 256]));

      const line = () => JSON.stringify(report('a.txt', textPart('a\n'), textPart('b\n')));
      deliver(box.store, 'received', [line().replace('"operation"', '"opertion"'), '{"cut": ']);
      await page.locator('.statusbar').getByText('2 rejected events').click();
      const rejected = await pageWith(editor, 'did you mean');
      await editor.screenshot('sidebar-rejected-light');
      await rejected.getByRole('link', { name: 'Clear all' }).click();
      await page.locator('.statusbar').getByText('rejected event').waitFor({ state: 'hidden' });

      // A pipe that never ends, so only cancelling can end the import.
      const endless = join(box.project, 'endless.jsonl');
      execFileSync('mkfifo', [endless]);
      // A socket drops a write that is under way when it is destroyed. A file stream would throw.
      const pipe = new Socket({ fd: openSync(endless, 'r+'), readable: false });
      const feeding = setInterval(() => pipe.write(`${line()}\n`), 100);
      try {
        await editor.runCommand('Agent Lineage: Import Event Stream');
        await page.locator('.quick-input-list').getByText('endless.jsonl').click();
        await notifications(editor)
          .getByText(/Importing endless.jsonl: Recorded/)
          .waitFor();
        await page.locator('.notifications-toasts').getByRole('button', { name: 'Cancel' }).click();
        await notifications(editor).getByText('The import was cancelled').waitFor();
        await hasRow(editor, VIEW, 'a.txt');
      } finally {
        clearInterval(feeding);
        pipe.destroy();
      }
    });
  });

  it('renames a session that is found and named by typing alone', async () => {
    const box = sandbox();
    for (const title of ['Wanted', 'Newer']) Recording.start(box.store, box.project, title).end();
    await withEditor(box, {}, async (editor) => {
      const { page } = editor;
      const input = page.locator('.quick-input-widget');
      await editor.row(SESSIONS, 'Newer').click();
      await editor.runCommand('Agent Lineage: Rename Session…');
      await input.getByText('Newer').waitFor();
      await page.keyboard.type('Wanted');
      await input.getByText('Newer').waitFor({ state: 'hidden' });
      await editor.screenshot('session-picker-light');
      await page.keyboard.press('Enter');
      await input.getByText('Rename Session', { exact: true }).waitFor();
      await page.keyboard.type('Typed');
      await page.keyboard.press('Enter');
      await hasRow(editor, SESSIONS, 'Typed');
      assert.equal(await editor.row(SESSIONS, 'Wanted').count(), 0);
    });
  });
});
