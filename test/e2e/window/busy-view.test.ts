// Files Changed under the mouse and the keyboard while sessions write. Nothing here is tried twice.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import {
  activeTab,
  clickRow,
  expand,
  MENU_CLICK,
  notifications,
  openMenu,
  soon,
  VIEW,
  withEditor,
} from '../editor/support/page';
import { Recording } from '../editor/support/recording';

const TITLE = 'Rename the helpers';
const NAMES = Array.from({ length: 30 }, (_, index) => `file${10 + index}.txt`);

/** Longer than the pause that the extension waits for, so that every write is read by itself. */
const WRITE_EVERY_MS = 300;
/** At least so many writes pile up while the view rests. */
const WRITES_IN_A_REST = 8;
/** About as long as a person holds a mouse button down. */
const PRESS = { delay: 80 };

/** Each returns the function that makes one more write. New files are listed below those of `NAMES`. */
const WRITERS = {
  'in another project'({ store, home }) {
    const other = Recording.start(store, join(home, 'elsewhere'), 'Elsewhere');
    return (count) => other.edit(`new${count}.txt`, null, 'n\n');
  },
  'in the same session': (_box, root) => (count) => root.edit(`new${count}.txt`, null, 'n\n'),
};

function withFiles(use) {
  const box = sandbox();
  const changes = NAMES.map((path) => ({ path, before: 'a\n', after: 'b\n' }));
  const root = Recording.start(box.store, box.project, TITLE).call({ tool: 'Write', changes });
  return withEditor(box, {}, async (editor) => {
    await editor.page.setViewportSize({ width: 1280, height: 1250 });
    await editor.page.locator('.sidebar .pane-header', { hasText: 'Sessions' }).click();
    await editor.row(VIEW, NAMES.at(-1)).waitFor();
    await use(editor, root, box);
  });
}

async function whileWriting(write, act) {
  let count = 0;
  const writing = setInterval(() => write(count++), WRITE_EVERY_MS);
  try {
    await act();
  } finally {
    clearInterval(writing);
  }
}

/**
 * Where each file's part is on screen. A redraw gives the rows' elements to other rows, so under writes a test points
 * at a place, as a person does, and not at an element.
 */
async function placesOf(editor, part) {
  const boxes = await Promise.all(NAMES.map((name) => editor.row(VIEW, name).locator(part).boundingBox()));
  return boxes.map(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
}

const checkbox = (editor, name) => editor.row(VIEW, name).getByRole('checkbox');
const focusedRow = ({ page }) => page.locator('.sidebar .monaco-list:focus .focused .label-name');

const waitingFiles = async (editor) =>
  Number(/(\d+) waiting/.exec(await editor.row(VIEW, TITLE).innerText())[1]);

/** Does `cause`, waits for the next redraw of the root, and returns how many files that added. */
async function filesAddedByRedraw(editor, cause = async () => {}) {
  const before = await waitingFiles(editor);
  await cause();
  await editor
    .row(VIEW, TITLE)
    .filter({ hasNotText: `${before} waiting` })
    .waitFor();
  return (await waitingFiles(editor)) - before;
}

const picker = ({ page }) => page.locator('.quick-input-widget');

/** The badge counts what the store holds, whatever the checkboxes show. */
const expectUnreviewed = ({ page }, count) =>
  soon(async () =>
    assert.deepEqual(await page.locator('.activitybar .badge-content:visible').allInnerTexts(), [`${count}`]),
  );

async function tickedFiles(editor) {
  const states = await Promise.all(NAMES.map((name) => checkbox(editor, name).isChecked()));
  return NAMES.filter((_, index) => states[index]);
}

describe('Files Changed while an agent writes', () => {
  for (const where of Object.keys(WRITERS)) {
    it(`keeps every tick, with writes ${where}`, () =>
      withFiles(async (editor, root, box) => {
        const [first, ...rest] = await placesOf(editor, '[role=checkbox]');
        const tick = async ([x, y]) => {
          await editor.page.mouse.click(x, y, PRESS);
          // Resting on a checkbox would bring up its tooltip, over the next one.
          await editor.page.mouse.move(900, y);
        };
        // Redraws wait from the first tick on.
        await tick(first);
        await whileWriting(WRITERS[where](box, root), async () => {
          for (const place of rest) await tick(place);
        });
        // Once this row is listed, every checkbox has been drawn again from the store.
        root.edit('a-last.txt', null, 'l\n');
        await editor.row(VIEW, 'a-last.txt').waitFor();
        assert.deepEqual(await tickedFiles(editor), NAMES);
      }));
  }

  it('gives every menu command its row, with writes in the same session', () =>
    withFiles(async (editor, root, box) => {
      const { page } = editor;
      const places = await placesOf(editor, '.label-name');
      await whileWriting(WRITERS['in the same session'](box, root), async () => {
        // The editor closes a menu that opens just as a redraw ends, so each is opened in the rest after a redraw.
        await soon(async () =>
          assert.ok((await filesAddedByRedraw(editor)) >= WRITES_IN_A_REST, 'The view never rests.'),
        );
        const added = [];
        for (const [index, [x, y]] of places.entries()) {
          await page.mouse.click(x, y, { button: 'right' });
          await page.getByRole('menuitem', { name: 'Show File History' }).click(MENU_CLICK);
          await picker(editor).getByText(`Recorded changes of ${NAMES[index]}`).waitFor();
          added.push(await filesAddedByRedraw(editor, () => page.keyboard.press('Escape')));
        }
        assert.ok(Math.min(...added) < WRITES_IN_A_REST, 'No command ended a rest.');
      });
    }));

  it('keeps a menu open through redraws, and gives its command the row that has moved', () =>
    withFiles(async (editor, root) => {
      const item = await openMenu(editor, VIEW, NAMES[3]);
      await item('Show File History').waitFor();
      for (const name of ['a1.txt', 'a2.txt', 'a3.txt']) {
        root.edit(name, null, 'n\n');
        await editor.row(VIEW, name).waitFor();
      }
      await item('Show File History').click(MENU_CLICK);
      await picker(editor).getByText(`Recorded changes of ${NAMES[3]}`).waitFor();
    }));

  it('refuses a menu command whose row has gone, and offers no sessions instead', () =>
    withFiles(async (editor, root, box) => {
      const item = await openMenu(editor, VIEW, NAMES[0]);
      await item('Revert Changes…').waitFor();
      assert.equal(runCli(box, ['archive', root.session.id]).code, 0);
      await editor.row(VIEW, TITLE).waitFor({ state: 'hidden' });
      await item('Revert Changes…').click(MENU_CLICK);
      await notifications(editor).getByText('That row is no longer listed.').waitFor();
      assert.equal(await picker(editor).isVisible(), false);
    }));

  it('keeps the selection, the expansion, the scroll position and the focus', () =>
    withFiles(async (editor, root) => {
      const { page } = editor;
      await page.setViewportSize({ width: 1280, height: 500 });
      await editor.row(VIEW, NAMES[5]).locator('.label-name').click();
      await expand(editor, NAMES[5]);
      for (let presses = 0; presses < 20; presses++) await page.keyboard.press('ArrowDown');
      const state = async () => ({
        focused: await focusedRow(editor).allInnerTexts(),
        top: await page
          .locator('.sidebar .monaco-list-rows')
          .first()
          .evaluate(({ style }) => style.top),
        files: (await editor.rows(VIEW)).filter((row) => row.startsWith(' ')),
      });
      const before = await state();
      assert.deepEqual(before.focused, [NAMES[24]]);
      assert.notEqual(before.top, '0px');

      root.edit('new.txt', null, 'n\n');
      await page.locator('.monaco-tree-sticky-row', { hasText: '31 waiting' }).waitFor();
      await soon(async () => assert.deepEqual(await state(), before));
      await page.keyboard.press('Home');
      await editor.row(VIEW, NAMES[5]).and(page.locator('.selected[aria-expanded=true]')).waitFor();
    }));
});

describe('stepping through files by keyboard', () => {
  const tickFocusedRow = async ({ page }) => {
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
  };

  it('moves the focused row along and stays in the view, so a tick is for the file on screen', () =>
    withFiles(async (editor) => {
      const { page } = editor;
      await clickRow(editor, NAMES[0]);
      for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Alt+]');
      await activeTab(editor, NAMES[3]).waitFor();
      await tickFocusedRow(editor);
      await expectUnreviewed(editor, 29);
      await page.keyboard.press('Alt+[');
      await activeTab(editor, NAMES[2]).waitFor();
      await tickFocusedRow(editor);
      await expectUnreviewed(editor, 28);
      assert.deepEqual(await tickedFiles(editor), [NAMES[2], NAMES[3]]);

      // A ticked row is redrawn, which takes away the checkbox that has the focus.
      await focusedRow(editor).getByText(NAMES[2]).waitFor();
    }));

  it('leaves the focus in the diff if the keys were pressed there', () =>
    withFiles(async (editor) => {
      const { page } = editor;
      await clickRow(editor, NAMES[0]);
      await page.locator('.monaco-diff-editor .editor.modified .view-lines:not(.line-delete)').click();
      for (let presses = 0; presses < 5; presses++) await page.keyboard.press('Alt+]');
      await activeTab(editor, NAMES[5]).waitFor();
      await page.locator('.monaco-diff-editor:focus-within').waitFor();

      await editor.runCommand('Agent Lineage: Focus on Files Changed View');
      await focusedRow(editor).getByText(NAMES[5]).waitFor();
      await tickFocusedRow(editor);
      await expectUnreviewed(editor, 29);
      assert.deepEqual(await tickedFiles(editor), [NAMES[5]]);
    }));
});
