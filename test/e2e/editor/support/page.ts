// What a person sees of Files Changed and its diffs, through test/support/editor-page.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Locator } from 'playwright-core';
import { type Editor, openEditor, packagedVsix } from '../../../support/editor-page';
import { eventually } from './eventually';

export const VIEW = 'Files Changed';

const PATIENCE_MS = 60_000;
const WIDE_EDGE = 540;

/** A menu ignores a click that comes as it opens. */
export const MENU_CLICK = { delay: 300 };

export const soon = (check) => eventually(check, PATIENCE_MS);

/** Runs `use` in a clean editor that has the packaged extension and shows its view, widened unless `isNarrow`. */
export async function withEditor(
  box,
  { isNarrow = false, ...options },
  use: (editor: Editor) => Promise<void>,
) {
  const settings = { ...(!isNarrow && { 'agentLineage.sidebarWidth': WIDE_EDGE }), ...options.settings };
  const editor = await openEditor(box, { vsix: packagedVsix, ...options, settings });
  try {
    await editor.openContainer();
    if (!isNarrow) await widenSidebar(editor);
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
  await page.mouse.move(WIDE_EDGE, 400);
  await page.mouse.up();
}

export function expectRows(editor: Editor, expected: string[]) {
  const timeless = (row) =>
    row.replace(/(\w+ \d+, (\d{4}, )?)?\d\d:\d\d/, 'hh:mm').replace(/ \d+m\b/, ' now');
  return soon(async () => assert.deepEqual((await editor.rows(VIEW)).map(timeless), expected));
}

/** `effect` is what the click brings up: by default, a tab with the row's label. */
export async function clickRow(editor: Editor, label: string, effect = activeTab(editor, label)) {
  await editor.row(VIEW, label).first().locator('.label-name').click();
  await effect.first().waitFor();
}

export async function openMenu(editor: Editor, view: string, label: string) {
  await editor.row(view, label).first().locator('.label-name').click({ button: 'right' });
  return (name: string) => editor.page.getByRole('menuitem', { name, exact: true });
}

export async function chooseFromMenu(
  editor: Editor,
  view: string,
  label: string,
  entry: string,
  effect: Locator,
) {
  const item = await openMenu(editor, view, label);
  await item(entry).click(MENU_CLICK);
  await effect.first().waitFor();
}

export async function pressInline(editor: Editor, label: string, name: string, effect: Locator) {
  const row = editor.row(VIEW, label).first();
  await row.hover();
  await row.getByRole('button', { name }).click();
  await effect.first().waitFor();
}

export const activeTab = ({ page }: Editor, label: string) => page.locator('.tab.active', { hasText: label });

/** Waits for the children too: their arrival redraws the list, and a click meanwhile can land on another row. */
export async function expand(editor: Editor, label: string, view = VIEW) {
  const row = editor.row(view, label).first();
  const showsChild = (element) => {
    const next = element.parentElement?.querySelector(`[data-index="${Number(element.dataset.index) + 1}"]`);
    return Number(next?.ariaLevel) > Number(element.ariaLevel);
  };
  if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
  await soon(async () => assert.ok(await row.evaluate(showsChild), `"${label}" shows no children.`));
}

/** The width of each image that the editor's previews have decoded. */
export async function imageWidths({ page }: Editor) {
  const widths = page
    .frames()
    .map((frame) =>
      frame.locator('body.image img').evaluateAll((images) => images.map((image) => image.naturalWidth)),
    );
  return (await Promise.all(widths)).flat().sort((a, b) => a - b);
}

export const notifications = ({ page }: Editor) =>
  page.locator('.notifications-toasts .notification-list-item-message');

/** Waits for `text` in the notification center, as a toast may go before it is seen. Returns the center. */
export async function findNotification({ page, runCommand }: Editor, text: string) {
  const center = page.locator('.notifications-center');
  await soon(async () => {
    // The editor closes the center whenever it becomes empty, as when one of its own progress notices ends.
    if (!(await center.isVisible())) await runCommand('Notifications: Show Notifications');
    assert.ok(await center.getByText(text).first().isVisible(), `No notification says "${text}".`);
  });
  return center;
}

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

/** A tab gets its label at once, but its buttons act on the previous diff until the new one is on screen. */
export async function pressInDiff({ page }: Editor, file: string, button: string) {
  await page.locator(`.monaco-diff-editor .editor.modified [data-uri$="/${file}"]`).waitFor();
  await page.locator('.editor-actions').getByRole('button', { name: button }).click();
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
