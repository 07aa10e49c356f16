import * as vscode from 'vscode';
import { basename } from 'node:path';
import type { Difference } from '../../model/changed-file';
import type { SideName } from '../../model/receipt';
import { inform } from '../notify';
import { dotted, oneLine } from '../plain-text';
import { remarkOf, unknownSentences } from '../wording';
import { toEvidenceUri } from './uri';

/** Two recorded sides of one file. */
export interface Comparison {
  path: string;
  previousPath: string | null;
  difference: Difference;
  /** Whose work this is, for the tab's label. */
  author: string;
}

/**
 * The command that shows a comparison. It is a built-in command where possible, so that a row previews, pins and opens
 * to the side like a row of any built-in view.
 */
export function openCommand(
  comparison: Comparison,
  options?: vscode.TextDocumentShowOptions,
): vscode.Command {
  const { before, after, remark, status } = comparison.difference;
  const title = 'Open Changes';
  if (before.kind === 'unknown' || after.kind === 'unknown') {
    return { title, command: 'agentLineage.explainUnknown', arguments: [comparison] };
  }
  const label = tabLabel(comparison, status !== 'modified' && status, remarkOf(comparison.difference));
  // A preview takes an empty file for a broken one, so a binary file that was added or deleted is shown without a diff.
  if (remark === 'binary' && before.kind !== after.kind) {
    const side = before.kind === 'bytes' ? 'before' : 'after';
    return { title, command: 'vscode.open', arguments: [uriOfSide(comparison, side), options ?? {}, label] };
  }
  const sides = [uriOfSide(comparison, 'before'), uriOfSide(comparison, 'after')];
  return { title, command: 'vscode.diff', arguments: [...sides, label, ...(options ? [options] : [])] };
}

export async function openComparison(
  comparison: Comparison,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const { command, arguments: args = [] } = openCommand(comparison, options);
  await vscode.commands.executeCommand(command, ...(args as unknown[]));
}

/** There is no diff against an unknown side. This says why, and opens the other side if it has bytes. */
export async function explainUnknown(comparison: Comparison): Promise<void> {
  const { path, difference } = comparison;
  inform(`There is no diff for ${basename(path)}. ${unknownSentences(difference).join(' ')}`);
  const known = (['before', 'after'] as const).find((side) => difference[side].kind === 'bytes');
  if (!known) return;
  await vscode.commands.executeCommand(
    'vscode.open',
    uriOfSide(comparison, known),
    { preview: true, preserveFocus: true },
    tabLabel(comparison, `${known} only`),
  );
}

export function uriOfSide({ path, previousPath, difference }: Comparison, side: SideName): vscode.Uri {
  return side === 'before'
    ? toEvidenceUri(previousPath ?? path, difference.beforeKey)
    : toEvidenceUri(path, difference.afterKey);
}

function tabLabel({ path, author }: Comparison, ...notes: (string | false | null)[]): string {
  return `${basename(path)} (${dotted(...notes, oneLine(author))})`;
}
