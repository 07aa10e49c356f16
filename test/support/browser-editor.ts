import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Page } from 'playwright-core';
import { startCodeServer } from '../../scripts/lib/code-server.mjs';
import { findChromium } from '../../scripts/lib/editors.mjs';
import type { Sandbox } from './sandbox';

const STEADY_SETTINGS = {
  'security.workspace.trust.startupPrompt': 'never',
  // In a browser, the editor would save after a second what a test leaves unsaved.
  'files.autoSave': 'off',
  // A click on the open container would close it.
  'workbench.activityBar.iconClickBehavior': 'focus',
};

export interface ServerOptions {
  /** A VSIX to install first. */
  vsix?: string;
  /** User settings, such as `workbench.colorTheme`. */
  settings?: Record<string, unknown>;
  /** Turns workspace trust on. The folder then opens untrusted, with no dialog. */
  trust?: boolean;
  /** By default the sandbox's project. */
  folder?: string;
}

/** A code-server with a new profile, and a blank Chromium page that can be sent there. */
export async function startBrowserEditor(box: Sandbox, { folder = box.project, ...options }: ServerOptions) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not installed.');
  const profile = mkdtempSync(join(box.dir, 'editor-'));
  const settings = { ...STEADY_SETTINGS, ...options.settings };
  const server = await startCodeServer({ ...options, profile, folder, settings, env: box.env });
  const browser = await chromium.launch({ executablePath, env: box.env }).catch(async (error) => {
    await server.stop();
    throw error;
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(60_000);
  letTimersRunBeforeKeys(page);

  /** `paths` are the workbench's development options, such as `extensionDevelopmentPath`. */
  async function load(paths: Record<string, string>) {
    const remote = (path: string) =>
      server.origin.replace('http', 'vscode-remote') + pathToFileURL(path).pathname;
    const payload = [
      ...Object.entries(paths).map(([key, path]) => [key, remote(path)]),
      ['skipWelcome', 'true'],
    ];
    const query = new URLSearchParams({ folder, payload: JSON.stringify(payload) });
    await page.goto(`${server.origin}/?${query}`);
  }

  async function close() {
    await browser.close();
    await server.stop();
  }

  return { page, profile, load, close, serverLog: server.log };
}

/**
 * The editor notices that a widget has lost the focus on a timer, and until then gives keys their meaning in that
 * widget: a closed palette still takes the arrows, Enter and Escape. A test can press a key that soon. A person cannot.
 */
function letTimersRunBeforeKeys(page: Page) {
  const press = page.keyboard.press.bind(page.keyboard);
  page.keyboard.press = async (key, options) => {
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    await press(key, options);
  };
}
