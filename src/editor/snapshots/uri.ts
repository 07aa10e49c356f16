import * as vscode from 'vscode';
import type { EvidenceKey } from '../../ledger/model';

export const SNAPSHOT_SCHEME = 'agent-lineage';

const WINDOWS_PATH = /^([a-z]:\\|\\\\)/i;

/** The file's own path under one of our schemes, so that its icon, language and preview are the usual ones. */
export function uriOf(scheme: string, path: string, query: string): vscode.Uri {
  // `Uri.file` turns backslashes round only on Windows, but a recording may come from another machine.
  return vscode.Uri.file(WINDOWS_PATH.test(path) ? path.replaceAll('\\', '/') : path).with({ scheme, query });
}

export function toSnapshotUri(path: string, { session, receipt, side }: EvidenceKey): vscode.Uri {
  const query = new URLSearchParams({ receipt: String(receipt), side });
  if (session !== null) query.set('session', session);
  return uriOf(SNAPSHOT_SCHEME, path, query.toString());
}

/** Undefined for a URI that `toSnapshotUri` did not make, such as the folder above a snapshot. */
export function fromSnapshotUri(uri: vscode.Uri): { path: string; key: EvidenceKey } | undefined {
  const query = new URLSearchParams(uri.query);
  const receipt = query.get('receipt') ?? '';
  const side = query.get('side');
  if (uri.scheme !== SNAPSHOT_SCHEME || !/^-?\d+$/.test(receipt)) return undefined;
  if (side !== 'before' && side !== 'after') return undefined;
  return {
    path: uri.with({ scheme: 'file' }).fsPath,
    key: { session: query.get('session'), receipt: Number(receipt), side },
  };
}
