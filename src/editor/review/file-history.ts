import * as vscode from 'vscode';
import { basename } from 'node:path';
import type { Change } from '../../model/changed-file';
import { Refusal } from '../../model/refusal';
import { activeUri } from '../active-tab';
import { pickOne } from '../ask';
import { shownEvidence } from '../diffs/shown';
import { EVIDENCE_SCHEME } from '../diffs/uri';
import { FileRow } from '../files/file-row';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform } from '../notify';
import { dotted, inert, oneLine } from '../plain-text';
import { fullTime, lineCounts, OPERATIONS, remarkOf } from '../wording';
import { Workspace } from '../workspace';
import { callOf, openChange, sessionOf, spellingsOf } from './authored';

const PAGE_SIZE = 200;

export function registerFileHistory(host: Host, ledger: LiveLedger): void {
  async function showHistory(path: string, limit: number): Promise<void> {
    const changes = await ledger.api.fileHistory(spellingsOf(path), limit + 1);
    if (changes.length === 0) {
      inform(`No change of ${basename(path)} is recorded.`);
      return;
    }
    const workspace = await Workspace.current();
    const items = changes.slice(0, limit).map((change) => ({
      change,
      label: inert(sessionOf(change)),
      description: inert(
        dotted(renameNote(change, workspace), lineCounts(change), remarkOf(change), fullTime(change.time)),
      ),
      detail: inert(dotted(callOf(change), change.prompt && `"${oneLine(change.prompt)}"`)),
      iconPath: new vscode.ThemeIcon(
        change.status === 'renamed' ? 'diff-renamed' : OPERATIONS[change.operation].icon,
      ),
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

function renameNote({ status, movedFrom, path }: Change, workspace: Workspace): string | false {
  if (status !== 'renamed' || movedFrom === null) return false;
  return `renamed ${workspace.shorten(movedFrom)} → ${workspace.shorten(path)}`;
}

function pathBehind(target: unknown): string {
  if (target instanceof FileRow) return target.file.path;
  const uri = target instanceof vscode.Uri ? target : activeUri();
  if (uri?.scheme === EVIDENCE_SCHEME) return shownEvidence(uri).path;
  if (uri?.scheme !== 'file') throw new Refusal('Open a file first.');
  return uri.fsPath;
}
