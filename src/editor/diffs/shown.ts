/** Which recorded change or file the open diffs stand for. */
import * as vscode from 'vscode';
import type { EvidenceKey } from '../../model/receipt';
import { Refusal } from '../../model/refusal';
import { activeUri } from '../active-tab';
import { sidesIn } from './tab-contents';
import { allTabs } from './tabs';
import {
  EVIDENCE_SCHEME,
  fromEvidenceUri,
  fromPendingUri,
  type ListedFile,
  listedFileOf,
  uriOf,
} from './uri';

/**
 * Our side of what an editor's menu passed to a command, or else of the active editor. A pending diff passes the real
 * file, so its left side is looked up.
 */
function shownSide(target: unknown): vscode.Uri | undefined {
  // In the multi-file diff, only the focused editor tells which file is meant.
  const active = activeUri() ?? vscode.window.activeTextEditor?.document.uri;
  const uri = target instanceof vscode.Uri ? target : active;
  if (!uri || uri.scheme === EVIDENCE_SCHEME) return uri;
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const groups = target instanceof vscode.Uri ? [activeTabGroup, ...all] : [activeTabGroup];
  return groups.map(({ activeTab }) => activeTab && pendingSideOf(activeTab, uri)).find(Boolean);
}

/** Our side of the tab's pending diff of this working file, if it shows one. */
export function pendingSideOf(tab: vscode.Tab, file: vscode.Uri): vscode.Uri | undefined {
  return sidesIn(tab).findLast(
    (side) => fromPendingUri(side) && uriOf('file', side.path).toString() === file.toString(),
  );
}

export function shownPendingSide(target: unknown): vscode.Uri | undefined {
  const uri = shownSide(target);
  return uri && fromPendingUri(uri) && uri;
}

/** The evidence on show. A pending diff stands for the last change that it was opened with. */
export function shownEvidence(target: unknown): { uri: vscode.Uri; path: string; key: EvidenceKey } {
  const uri = shownSide(target);
  const [evidence, pending] = uri ? [fromEvidenceUri(uri), fromPendingUri(uri)] : [];
  if (uri && evidence) return { uri, ...evidence };
  if (!uri || !pending) throw new Refusal('Open a change from Files Changed first.');
  const { session, receipt } = pending.key;
  return { uri, path: vscode.Uri.file(uri.path).fsPath, key: { session, receipt, side: 'after' } };
}

/** The file whose whole diff is on show. */
export function shownFile(target: unknown): ListedFile | undefined {
  const uri = shownSide(target);
  return uri && listedFileOf(uri);
}

/** The files whose whole diffs are open, in any tab. */
export function filesInOpenDiffs(): ListedFile[] {
  return allTabs()
    .flatMap(sidesIn)
    .flatMap((uri) => listedFileOf(uri) ?? []);
}
