// A real editor that a test can click and photograph:
//
//   const editor = await openEditor(box, { vsix: packagedVsix, theme: 'dark' });
//   await editor.openContainer();
//   await editor.waitForRows('Files Changed', (rows) => rows.length > 0);
//   await editor.row('Files Changed', 'auth.ts').click();
//   await editor.screenshot('diff-dark');
//   await editor.close();

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { vsix } from '../../scripts/lib/project.mjs';
import { eventually } from '../e2e/editor/support/eventually';
import { type ServerOptions, startBrowserEditor } from './browser-editor';
import { repository } from './repository';
import type { Sandbox } from './sandbox';

/** What `npm run package` writes. */
export const packagedVsix: string = vsix;

const THEMES = { light: 'Light Modern', dark: 'Dark Modern' };

export interface EditorOptions extends ServerOptions {
  theme?: keyof typeof THEMES;
}

export type Editor = Awaited<ReturnType<typeof openEditor>>;

/** Opens a clean code-server on the sandbox. Without `vsix` it runs this checkout's dist/. */
export async function openEditor(box: Sandbox, { theme = 'light', ...options }: EditorOptions = {}) {
  const settings = { 'workbench.colorTheme': THEMES[theme], ...options.settings };
  const { page, profile, load, close } = await startBrowserEditor(box, { ...options, settings });
  try {
    await load(options.vsix ? {} : { extensionDevelopmentPath: linkToCheckout(profile) });
    await containerTab(page).waitFor();
    // The workbench starts in a built-in light theme, and loads the chosen one late.
    if (!options.settings?.['workbench.colorTheme']) {
      await page.locator(`.monaco-workbench[class*="${theme}_modern"]`).waitFor();
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { page, profile, close, ...workbench(page), ...trees(page) };
}

/** The editor takes any theme below a development extension for the one to show, and its own are in .cache/. */
function linkToCheckout(profile: string): string {
  const link = join(profile, 'checkout');
  symlinkSync(repository, link, 'junction');
  return link;
}

const containerTab = (page: Page) => page.locator('.activitybar').getByRole('tab', { name: 'Agent Lineage' });

function workbench(page: Page) {
  return {
    /** Runs the command with exactly this label in the palette, such as `View: Close All Editors`. */
    async runCommand(label: string) {
      const palette = page.locator('.quick-input-widget');
      const entry = palette.locator('.label-name').getByText(label, { exact: true }).first();
      // A page that takes the focus late swallows the key or closes the palette.
      await eventually(async () => {
        await page.keyboard.press('F1');
        await palette.locator('input[type=text]').fill(`>${label}`, { timeout: 10_000 });
        await entry.click({ timeout: 10_000, noWaitAfter: true });
      }, 60_000);
    },

    async openContainer() {
      await containerTab(page).click();
      await page.locator('.sidebar .title-label', { hasText: 'Agent Lineage' }).waitFor();
    },

    /** Writes .cache/screenshots/<name>.png and returns its path. */
    async screenshot(name: string) {
      const path = join(repository, '.cache', 'screenshots', `${name}.png`);
      // Resting on a row would bring up its tooltip.
      await page.mouse.move(0, 0);
      await page.screenshot({ path, animations: 'disabled' });
      return path;
    },
  };
}

function trees(page: Page) {
  const items = (view: string) =>
    page.locator('.sidebar').getByRole('tree', { name: view }).getByRole('treeitem');

  /** The rows in sight, top to bottom: two spaces for each level, the label, two spaces, the description. */
  const rows = (view: string): Promise<string[]> =>
    items(view).evaluateAll((elements) =>
      elements
        // Sticky scroll repeats the ancestors of the first row.
        .filter((element) => !element.classList.contains('monaco-tree-sticky-row'))
        .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
        .map((element) => {
          const indent = '  '.repeat(Number(element.getAttribute('aria-level')) - 1);
          const parts = ['.label-name', '.label-description'].map(
            (part) => element.querySelector(part)?.textContent,
          );
          return indent + parts.filter(Boolean).join('  ');
        }),
    );

  return {
    rows,

    /** The rows with exactly this label. */
    row: (view: string, label: string) =>
      items(view).filter({ has: page.locator('.label-name').getByText(label, { exact: true }) }),

    /** Returns the rows once `ready` accepts them. */
    async waitForRows(view: string, ready: (rows: string[]) => boolean) {
      const deadline = Date.now() + 60_000;
      for (;;) {
        const current = await rows(view);
        if (ready(current)) return current;
        if (Date.now() > deadline) throw new Error(`${view} still shows:\n${current.join('\n')}`);
        await sleep(100);
      }
    },
  };
}
