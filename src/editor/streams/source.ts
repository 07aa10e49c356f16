import * as vscode from 'vscode';
import type { StreamSource } from '../../service/streams';

export const isEventStream = ({ path }: vscode.Uri): boolean => path.toLowerCase().endsWith('.ahp.jsonl');

/**
 * The file on disk, unless there are unsaved edits. Its bytes are preferred because the editor hides a wrong encoding.
 */
export async function sourceOf(uri: vscode.Uri): Promise<StreamSource> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  if (uri.scheme === 'file' && !open?.isDirty) return { kind: 'file', path: uri.fsPath };
  return { kind: 'text', text: (open ?? (await vscode.workspace.openTextDocument(uri))).getText() };
}

/** The file that a menu named, else the active editor's if it may be a stream, else the user's choice. */
export async function chooseStream(target: unknown, openLabel: string): Promise<vscode.Uri | undefined> {
  if (target instanceof vscode.Uri) return target;
  const active = vscode.window.activeTextEditor?.document;
  if (active && (active.isUntitled || /\.(jsonl|ndjson)$/i.test(active.uri.path))) return active.uri;
  const filters = { 'Event streams': ['jsonl', 'ndjson', 'json'], 'All files': ['*'] };
  return (
    await vscode.window.showOpenDialog({ title: `${openLabel} Event Stream`, openLabel, filters })
  )?.[0];
}
