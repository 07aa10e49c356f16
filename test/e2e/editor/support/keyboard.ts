// What a person does in the window without a mouse.

import assert from 'node:assert/strict';
import type { Editor } from '../../../support/editor-page';
import { soon } from './page';

const focusedText = ({ page }: Editor) => page.locator('.editor-instance .monaco-editor.focused').first();

async function pick({ page }: Editor, key: string, label: string) {
  const palette = page.locator('.quick-input-widget');
  await page.keyboard.press(key);
  await palette.locator('input:focus').waitFor();
  await page.keyboard.insertText(label);
  await palette.locator('.monaco-list-row.focused .label-name').getByText(label, { exact: true }).waitFor();
  await page.keyboard.press('Enter');
}

export const runFromPalette = (editor: Editor, label: string) => pick(editor, 'F1', label);

/** By Quick Open. The Explorer reloads its tree as it comes into sight, and forgets a row that was focused meanwhile. */
export async function openFile(editor: Editor, name: string) {
  await pick(editor, 'Control+P', name);
  await focusedText(editor).waitFor();
}

/** Opens the last row, which has this label, of the view that `focusCommand` leads to. The keyboard ends in its text. */
export async function openLastRow(editor: Editor, focusCommand: string, label: string) {
  const { page } = editor;
  const list = page.locator('.sidebar .monaco-list:focus');
  await runFromPalette(editor, focusCommand);
  await list.locator('.monaco-list-row', { hasText: label }).last().waitFor();
  await page.keyboard.press('End');
  await list.locator('.monaco-list-row.focused', { hasText: label }).waitFor();
  await page.keyboard.press('Enter');
  await focusedText(editor).waitFor();
}

export async function goToLine({ page }: Editor, line: number) {
  await page.keyboard.press('Control+Home');
  for (let at = 1; at < line; at++) await page.keyboard.press('ArrowDown');
}

/** Writes or replaces the draft on the cursor's line, and waits until the keyboard is back in the text. */
export async function writeComment(editor: Editor, text: string) {
  const { page } = editor;
  const box = page.locator('.review-widget .monaco-editor.focused');
  await page.keyboard.press('Shift+Alt+C');
  await box.waitFor();
  await page.keyboard.press('Control+A');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText(text);
  await page.keyboard.press('Control+Enter');
  await box.waitFor({ state: 'hidden' });
  await focusedText(editor).waitFor();
}

/** Goes by the status bar. */
export function expectDrafts({ page }: Editor, count: number) {
  const item = page.locator('.statusbar-item', { hasText: /Send \d+ comment/ });
  return soon(async () =>
    assert.deepEqual(
      (await item.allInnerTexts()).map((text) => Number(/\d+/.exec(text)[0])),
      count > 0 ? [count] : [],
    ),
  );
}
