// Gives each test of a suite an empty store, and makes the open folder a git repository.

import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout } from './checkout';
import { eventually } from './eventually';
import { access, closeTabs, files, project, run, text } from './window';

async function clear() {
  await closeTabs();
  const { ledger } = await access();
  await ledger.sync();
  for (const { id, parent } of await ledger.api.sessions()) if (parent === null) await ledger.api.delete(id);
  for (const name of readdirSync(project())) rmSync(join(project(), name), { recursive: true });
}

/** Call it in a `describe`. The function that it returns commits the first files. */
export function freshRepository() {
  // The editor's own git extension shares this process, and throws when its repository is removed.
  before(() =>
    vscode.workspace.getConfiguration('git').update('enabled', false, vscode.ConfigurationTarget.Global),
  );
  beforeEach(async function () {
    this.timeout(180_000);
    await clear();
  });
  after(clear);
  afterEach(() => run('agentLineage.groupByFile'));
  return async (contents) => {
    const checkout = new Checkout(project(), contents);
    await run('agentLineage.refresh');
    return checkout;
  };
}

export const expectRow = (labels, description) =>
  eventually(async () =>
    assert.equal(text(await files.rowAt(...labels)), `${labels.at(-1)} | ${description}`),
  );

export const expectBadge = (count) =>
  eventually(async () => assert.equal((await access()).files.view.badge?.value ?? 0, count));
