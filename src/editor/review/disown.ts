/** The commands that say that a doubtful change was not a session's, and take that back. */
import * as vscode from 'vscode';
import { basename } from 'node:path';
import { describeDisowned } from '../../changes/wording';
import { Refusal } from '../../model/refusal';
import { pickOne } from '../ask';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, offer } from '../notify';
import { inert, oneLine } from '../plain-text';
import { listedRootsOf } from '../tree/filter';
import type { Row } from '../tree/row';
import { originTitle } from '../wording';
import { Workspace } from '../workspace';

export function registerDisown(host: Host, ledger: LiveLedger): void {
  const { api } = ledger;

  host.command('disown', async (row?: Row) => {
    if (!row?.selection) throw new Refusal('Choose a shared or observed change in Files Changed.');
    // The inbox is not drained first, so that the verdict covers no change that the row did not show.
    const files = await api.disown(row.selection);
    await ledger.sync();
    const verdicts = files.flatMap((file) => file.verdicts);
    const told = files.map((file) => `${basename(file.path)}: ${describeDisowned(file)}.`);
    offer(oneLine(told.join(' ')), 'Take Back', () =>
      vscode.commands.executeCommand('agentLineage.undoDisown', verdicts),
    );
  });

  host.command('undoDisown', async (given?: unknown) => {
    const verdicts = Array.isArray(given) ? given.map(Number) : await pickVerdicts(host, ledger);
    if (!verdicts) return;
    await api.undoDisown(verdicts);
    await ledger.sync();
  });
}

async function pickVerdicts(host: Host, { api }: LiveLedger): Promise<number[] | undefined> {
  const workspace = await Workspace.current();
  const [files, sessions] = await Promise.all([
    api.disownedFiles(),
    api.sessions({ ...listedRootsOf(host, workspace), includeArchived: true }),
  ]);
  const listed = new Set(sessions.map(({ id }) => id));
  const items = files
    .filter(({ root }) => listed.has(root))
    .map(({ path, origin, verdicts }) => ({
      verdicts,
      label: inert(oneLine(workspace.shorten(path))),
      description: inert(oneLine(originTitle(origin))),
    }));
  if (items.length === 0) {
    inform('No change in this workspace is marked "Not This Session\'s".');
    return undefined;
  }
  const placeHolder = "Which file's changes should go back to their session?";
  return (await pickOne(items, { placeHolder, matchOnDescription: true }))?.verdicts;
}
