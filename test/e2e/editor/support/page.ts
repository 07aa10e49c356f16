// What a person sees of Files Changed and its diffs, through test/support/editor-page.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Locator } from 'playwright-core';
import { type Editor, openEditor, packagedVsix } from '../../../support/editor-page';
import { eventually } from './eventually';

export const VIEW = 'Files Changed';

const PATIENCE_MS = 60_000;
const EFFECT_MS = 15_000;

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
  const timeless = (row) => row.replace(/(\w+ \d+, (\d{4}, )?)?\d\d:\d\d/, 'hh:mm');
  return soon(async () => assert.deepEqual((await editor.rows(VIEW)).map(timeless), expected));
}

/** `effect` is what the click brings up: by default, a tab with the row's label. */
export const clickRow = (editor: Editor, label: string, effect = activeTab(editor, label)) =>
  actUntil(editor, () => editor.row(VIEW, label).first().locator('.label-name').click(), effect);

/** During a redraw the editor drops an action on a row, or runs its command without the row. */
export function actUntil({ page }: Editor, action: () => Promise<unknown>, effect: Locator) {
  let attempts = 0;
  return soon(async () => {
    try {
      if (attempts++ === 0 || !(await effect.first().isVisible())) await action();
      await effect.first().waitFor({ timeout: EFFECT_MS });
    } catch (error) {
      // Closes the picker of a command that got no row.
      await page.keyboard.press('Escape');
      throw error;
    }
  });
}

export async function openMenu(editor: Editor, view: string, label: string) {
  await editor.row(view, label).first().locator('.label-name').click({ button: 'right' });
  return (name: string) => editor.page.getByRole('menuitem', { name, exact: true });
}

export function chooseFromMenu(editor: Editor, view: string, label: string, entry: string, effect: Locator) {
  // The menu ignores a click that comes as it opens.
  const choose = async () =>
    (await openMenu(editor, view, label))(entry).click({ delay: 300, timeout: EFFECT_MS });
  return actUntil(editor, choose, effect);
}

export function pressInline(editor: Editor, label: string, name: string, effect: Locator) {
  const row = editor.row(VIEW, label).first();
  const press = async () => {
    await row.hover();
    await row.getByRole('button', { name }).click({ timeout: EFFECT_MS });
  };
  return actUntil(editor, press, effect);
}

export const activeTab = ({ page }: Editor, label: string) => page.locator('.tab.active', { hasText: label });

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
