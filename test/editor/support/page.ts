// What a person sees of Files Changed and its diffs, through test/support/editor-page.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Editor, openEditor, packagedVsix } from '../../support/editor-page';
import { eventually } from './eventually';

export const VIEW = 'Files Changed';

const PATIENCE_MS = 60_000;

export const soon = (check) => eventually(check, PATIENCE_MS);

/** Runs `use` in a clean editor that has the packaged extension and shows its view. */
export async function withEditor(box, options, use: (editor: Editor) => Promise<void>) {
  const editor = await openEditor(box, { vsix: packagedVsix, ...options });
  try {
    await editor.openContainer();
    await widenSidebar(editor);
    await use(editor);
  } catch (error) {
    await editor.screenshot('failure');
    throw error;
  } finally {
    await editor.close();
  }
}

async function widenSidebar({ page }: Editor) {
  const { x, width } = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(x + width, 400);
  await page.mouse.down();
  await page.mouse.move(540, 400);
  await page.mouse.up();
}

export function expectRows(editor: Editor, expected: string[]) {
  const timeless = (row) => row.replace(/(\w+ \d+, )?\d\d:\d\d/, 'hh:mm');
  return soon(async () => assert.deepEqual((await editor.rows(VIEW)).map(timeless), expected));
}

export const clickRow = (editor: Editor, label: string) =>
  editor.row(VIEW, label).first().locator('.label-name').click();

/** Waits for the children too: their arrival redraws the list, and a click meanwhile can land on another row. */
export async function expand(editor: Editor, label: string, view = VIEW) {
  const row = editor.row(view, label).first();
  const showsChild = (element) => {
    const next = element.parentElement?.querySelector(`[data-index="${Number(element.dataset.index) + 1}"]`);
    return Number(next?.ariaLevel) > Number(element.ariaLevel);
  };
  await soon(async () => {
    // A click is lost if the list is redrawn under it.
    if ((await row.getAttribute('aria-expanded')) === 'false')
      await row.locator('.monaco-tl-twistie').click();
    assert.ok(await row.evaluate(showsChild), `"${label}" shows no children.`);
  });
}

export const notifications = ({ page }: Editor) =>
  page.locator('.notifications-toasts .notification-list-item-message');

/** Waits until the diff editor, which has to be side by side, shows these lines. */
export function expectDiffLines({ page }: Editor, before: string[], after: string[]) {
  const linesOf = (side) =>
    page
      .locator(`.monaco-diff-editor .editor.${side} .view-lines > .view-line`)
      .evaluateAll((lines) =>
        lines
          .sort((a, b) => a.offsetTop - b.offsetTop)
          .map((line) => line.textContent.replaceAll('\u00a0', ' ')),
      );
  return soon(async () =>
    assert.deepEqual([await linesOf('original'), await linesOf('modified')], [before, after]),
  );
}

export const SIDE_BY_SIDE = { 'diffEditor.useInlineViewWhenSpaceIsLimited': false };

/** Loads the window again with the extension in ./probe beside ours. */
export async function reloadWithProbe({ page, runCommand }: Editor) {
  const url = new URL(page.url());
  const probe = `vscode-remote://${url.host}${pathToFileURL(join(__dirname, 'probe')).pathname}`;
  url.searchParams.set('payload', JSON.stringify([['extensionDevelopmentPath', probe]]));
  // Unlike a navigation, the command first saves which tabs are open.
  await page.evaluate((address) => history.replaceState(null, '', address), url.href);
  await Promise.all([page.waitForEvent('load'), runCommand('Developer: Reload Window')]);
}
