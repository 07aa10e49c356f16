/**
 * A recorded side has the URI `agent-lineage://<side>.<receipt>.<session>[.turn<id>][.alone].<check>/<file's path>`.
 * The key is not in the query because image previews refuse to load a URI that has one (VS Code 1.114).
 */
import * as vscode from 'vscode';
import { hash } from 'node:crypto';
import type { EvidenceKey } from '../../model/receipt';

export const EVIDENCE_SCHEME = 'agent-lineage';

/** The editor lower-cases a URI's authority. That does no harm, because a session's id is lower-case hexadecimal. */
const AUTHORITY = /^(before|after|own)\.(\d+)\.(\w+)(?:\.turn(\d+))?(\.alone)?\.(\w+)$/;
const NO_SESSION = 'none';
const WINDOWS_PATH = /^([a-z]:\\|\\\\)/i;

/** The file's own path under one of our schemes, so that its icon, language and preview are the usual ones. */
export function uriOf(scheme: string, path: string): vscode.Uri {
  // `Uri.file` converts backslashes only on Windows, but a recording may come from another machine.
  return vscode.Uri.file(WINDOWS_PATH.test(path) ? path.replaceAll('\\', '/') : path).with({ scheme });
}

export function toEvidenceUri(
  path: string,
  { session, receipt, side, turn, alone }: EvidenceKey,
): vscode.Uri {
  const file = uriOf(EVIDENCE_SCHEME, path);
  const wholePath = file.authority === '' ? file.path : `//${file.authority}${file.path}`;
  const narrowing = [turn !== undefined && `turn${turn}`, alone && 'alone'].filter(Boolean);
  const authority = [side, receipt, session ?? NO_SESSION, ...narrowing, pathChecksum(wholePath)].join('.');
  return file.with({ authority, path: wholePath });
}

/** Undefined for a URI that `toEvidenceUri` did not make. */
export function fromEvidenceUri(uri: vscode.Uri): { path: string; key: EvidenceKey } | undefined {
  const [, side, receipt, session = NO_SESSION, turn, alone, check] = AUTHORITY.exec(uri.authority) ?? [];
  if (uri.scheme !== EVIDENCE_SCHEME || check !== pathChecksum(uri.path)) return undefined;
  return {
    path: vscode.Uri.file(uri.path).fsPath,
    key: {
      session: session === NO_SESSION ? null : session,
      receipt: Number(receipt),
      side: side as EvidenceKey['side'],
      ...(turn !== undefined && { turn: Number(turn) }),
      ...(alone !== undefined && { alone: true }),
    },
  };
}

/**
 * Ties an authority to one path. Other extensions look for neighbouring files under the same authority, and must not be
 * served this file's bytes for them.
 */
function pathChecksum(path: string): string {
  return hash('sha256', path.toLowerCase()).slice(0, 6);
}
