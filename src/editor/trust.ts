/** Whatever writes the person's files or runs a program needs a trusted workspace. */
import * as vscode from 'vscode';
import { Refusal } from '../model/refusal';
import type { Host } from './host';

export function register(host: Host): void {
  // The editor's own `isWorkspaceTrusted` stays false in a remote window that has workspace trust turned off.
  host.setContext('trusted', vscode.workspace.isTrusted);
  host.own(vscode.workspace.onDidGrantWorkspaceTrust(() => host.setContext('trusted', true)));
}

/** A command's `enablement` only greys out its menu item, so the command has to check for itself. */
export function requireTrust(what: string): void {
  if (!vscode.workspace.isTrusted) throw new Refusal(`${what} only in a trusted workspace.`);
}
