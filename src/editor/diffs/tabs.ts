import * as vscode from 'vscode';
import type { EvidenceKey } from '../../model/receipt';
import { Refusal } from '../../model/refusal';
import { activeUri } from '../active-tab';
import { fromEvidenceUri } from './uri';

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

export function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
  return input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? [input.uri] : [];
}

/** The evidence that an editor's menu passed to a command, or else the evidence in the active editor. */
export function shownEvidence(target: unknown): { uri: vscode.Uri; path: string; key: EvidenceKey } {
  // In the multi-file diff, only the focused editor tells which file is meant.
  const active = activeUri() ?? vscode.window.activeTextEditor?.document.uri;
  const uri = target instanceof vscode.Uri ? target : active;
  const evidence = uri && fromEvidenceUri(uri);
  if (!evidence) throw new Refusal('Open a change from Files Changed first.');
  return { uri, ...evidence };
}
