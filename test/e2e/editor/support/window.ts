// The extension as it runs in this window.

import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { name, publisher } from '../../../../package.json';
import type { TestAccess } from '../../../../src/extension';
import { eventually } from './eventually';
import { Recording } from './recording';

const extension = vscode.extensions.getExtension<TestAccess>(`${publisher}.${name}`);

export const access = () => extension.activate();

export const project = () => vscode.workspace.workspaceFolders[0].uri.fsPath;

export const run = (command, ...args) => vscode.commands.executeCommand(command, ...args);

export async function record(title, facts?) {
  return Recording.start((await access()).host.store, project(), title, facts);
}

/** A row as one reads it, with any time of day as `hh:mm`. */
export function text({ label, description, resourceUri }) {
  // Just after midnight, a recorded time is yesterday's and has its date.
  const timeless = description?.replace(/(\w+ \d+, (\d{4}, )?)?\d\d:\d\d/, 'hh:mm');
  return [label, timeless, resourceUri?.query].filter(Boolean).join(' | ');
}

function viewNamed(name) {
  /** The rows under the row that these labels lead to, each with its tree item. */
  async function rowsUnder(...labels) {
    const { tree } = (await access())[name];
    let rows = await tree.getChildren();
    for (const label of labels) {
      const parent = rows.find((row) => tree.getTreeItem(row).label === label);
      assert.ok(parent, `No row is labelled "${label}".`);
      rows = await tree.getChildren(parent);
    }
    return rows.map((row) => ({ row, ...tree.getTreeItem(row) }));
  }

  /** Waits for the row. It asks for no sync, so the row appears only if live updates work. */
  function rowAt(...labels) {
    return eventually(async () => {
      const found = (await rowsUnder(...labels.slice(0, -1))).find(({ label }) => label === labels.at(-1));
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

  const lists = async (label) => (await rowsUnder()).some((row) => row.label === label);

  return { rowsUnder, rowAt, expectRows, click, select, expectSelected, lists };
}

export const files = viewNamed('files');
export const sessions = viewNamed('sessions');
export const { rowsUnder, rowAt, expectRows, click } = files;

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
