// The extension as it runs in this window.

import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { name, publisher } from '../../../../package.json';
import type { TestAccess } from '../../../../src/extension';
import { eventually } from './eventually';
import { Recording } from './recording';

const extension = vscode.extensions.getExtension<TestAccess>(`${publisher}.${name}`);

// The tests find rows by their whole titles. test/e2e/window/waiting.test.ts has the default width.
before(() => configure('sidebarWidth', 2000));

export const FOLD = 'Nothing waiting';

export const access = () => extension.activate();

export const project = () => vscode.workspace.workspaceFolders[0].uri.fsPath;

export const run = (command, ...args) => vscode.commands.executeCommand(command, ...args);

export async function record(title, facts?) {
  return Recording.start((await access()).host.store, project(), title, facts);
}

/** A row as one reads it, with any time of day as `hh:mm`, and the age of a new session as `now`. */
export function text({ label, description, resourceUri }) {
  // Just after midnight, a recorded time is yesterday's and has its date.
  const timeless = description
    ?.replace(/(\w+ \d+, (\d{4}, )?)?\d\d:\d\d/, 'hh:mm')
    .replace(/ \d+m\b/, ' now');
  return [label, timeless, resourceUri?.query].filter(Boolean).join(' | ');
}

/** So that a root is found by its title, in the fold too. */
async function withFolded(tree, rows) {
  const fold = rows.find((row) => tree.getTreeItem(row).label === FOLD);
  return fold ? [...rows, ...(await tree.getChildren(fold))] : rows;
}

function viewNamed(name) {
  /** The rows under the row that these labels lead to, each with its tree item. */
  async function rowsUnder(...labels) {
    const { tree } = (await access())[name];
    let rows = await tree.getChildren();
    for (const label of labels) {
      const parent = (await withFolded(tree, rows)).find((row) => tree.getTreeItem(row).label === label);
      assert.ok(parent, `No row is labelled "${label}".`);
      rows = await tree.getChildren(parent);
    }
    return rows.map((row) => ({ row, ...tree.getTreeItem(row) }));
  }

  async function allTopRows() {
    const { tree } = (await access())[name];
    return (await withFolded(tree, await tree.getChildren())).map((row) => ({
      row,
      ...tree.getTreeItem(row),
    }));
  }

  /** Waits for the row. It asks for no sync, so the row appears only if live updates work. */
  function rowAt(...labels) {
    return eventually(async () => {
      const rows = labels.length > 1 ? await rowsUnder(...labels.slice(0, -1)) : await allTopRows();
      const found = rows.find(({ label }) => label === labels.at(-1));
      assert.ok(found, `No row is labelled "${labels.at(-1)}".`);
      return found;
    });
  }

  function expectRows(labels, expected) {
    return eventually(async () => assert.deepEqual((await rowsUnder(...labels)).map(text), expected));
  }

  async function click(...labels) {
    const { command } = await rowAt(...labels);
    await run(command.command, ...command.arguments);
  }

  async function select(...labels) {
    await (await access())[name].selection.select((await rowAt(...labels)).row);
  }

  function expectSelected(label) {
    return eventually(async () => {
      const { view, tree } = (await access())[name];
      assert.deepEqual(
        view.selection.map(({ row }) => tree.getTreeItem(row).label),
        [label],
      );
    });
  }

  const lists = async (label) => (await allTopRows()).some((row) => row.label === label);

  return { rowsUnder, rowAt, expectRows, click, select, expectSelected, lists };
}

export const files = viewNamed('files');
export const sessions = viewNamed('sessions');
export const { rowsUnder, rowAt, expectRows, click } = files;

/** Runs a command of the extension on a row of Files Changed, as its menu would. */
export const runOn = async (command, ...labels) =>
  run(`agentLineage.${command}`, (await files.rowAt(...labels)).row);

export const configure = (name, value) =>
  vscode.workspace.getConfiguration('agentLineage').update(name, value, vscode.ConfigurationTarget.Global);

/** Runs a command that asks, and takes the first answer that it offers. */
export async function runAndAccept(command, ...args) {
  let done = false;
  const running = run(command, ...args).then(() => (done = true));
  await eventually(async () => {
    await run('workbench.action.acceptSelectedQuickOpenItem');
    assert.ok(done);
  });
  await running;
}

/** The markup of an open page. */
export async function markupOf(name) {
  return (await access()).pages.open.get(name).panel.webview.html;
}

/** The words on an open page. */
export async function wordsOf(name) {
  const [body] = /<main>.*<\/main>/s.exec(await markupOf(name));
  const words = body
    .replace(/<[^>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  return words.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
}

export const openTabs = () => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);

export function onlyTab() {
  return eventually(() => {
    assert.equal(openTabs().length, 1);
    return openTabs()[0];
  });
}

export async function closeTabs() {
  await run('workbench.action.closeAllEditors');
  await eventually(() => assert.equal(openTabs().length, 0));
}

export const bytesAt = async (uri) => Buffer.from(await vscode.workspace.fs.readFile(uri));

/** The two sides of the only tab, as text. */
export async function openedSides() {
  const { original, modified } = (await onlyTab()).input;
  return (await Promise.all([original, modified].map(bytesAt))).map(String);
}
