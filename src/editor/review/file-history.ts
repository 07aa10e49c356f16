import * as vscode from 'vscode';
import { basename } from 'node:path';
import { Refusal } from '../../model/refusal';
import { activeUri } from '../active-tab';
import { pickOne } from '../ask';
import { fromEvidenceUri } from '../diffs/uri';
import { FileRow } from '../files/file-row';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform } from '../notify';
import { dotted, inert, oneLine } from '../plain-text';
import { fullTime, lineCounts, OPERATIONS, remarkOf } from '../wording';
import { callOf, openChange, sessionOf, spellingsOf } from './authored';

const PAGE_SIZE = 200;

export function registerFileHistory(host: Host, ledger: LiveLedger): void {
  async function showHistory(path: string, limit: number): Promise<void> {
    const changes = await ledger.api.fileHistory(spellingsOf(path), limit + 1);
    if (changes.length === 0) {
      inform(`No change of ${basename(path)} is recorded.`);
      return;
    }
    const items = changes.slice(0, limit).map((change) => ({
      change,
      label: inert(sessionOf(change)),
      description: dotted(lineCounts(change), remarkOf(change), fullTime(change.time)),
      detail: inert(dotted(callOf(change), change.prompt && `"${oneLine(change.prompt)}"`)),
      iconPath: new vscode.ThemeIcon(OPERATIONS[change.operation].icon),
    }));
    const older = changes.length > limit ? [{ change: undefined, label: 'Show older changes' }] : [];
    const picked = await pickOne([...items, ...older], {
      title: inert(`Recorded changes of ${basename(path)}`),
      placeHolder: 'Newest first. Choose one to open its diff.',
      matchOnDescription: true,
      matchOnDetail: true,
    });
    if (picked) await (picked.change ? openChange(picked.change) : showHistory(path, limit * 4));
  }

  host.command('fileHistory', async (target?: unknown) => {
    const path = pathBehind(target);
    await ledger.sync();
    await showHistory(path, PAGE_SIZE);
  });
}

function pathBehind(target: unknown): string {
  if (target instanceof FileRow) return target.file.path;
  const uri = target instanceof vscode.Uri ? target : activeUri();
  const path = uri?.scheme === 'file' ? uri.fsPath : uri && fromEvidenceUri(uri)?.path;
  if (path === undefined) throw new Refusal('Open a file first.');
  return path;
}
