/** What stands at a row's right edge, where nothing cuts it off: a file's status, or how many files wait. */
import * as vscode from 'vscode';
import type { Status } from '../../model/changed-file';
import { uriOf } from '../diffs/uri';

/** Rows have a URI scheme of their own, so that they do not get git's and the linters' decorations of today's file. */
const STATUS_SCHEME = 'agent-lineage-status';
const WAITING_SCHEME = 'agent-lineage-waiting';

export const STATUSES: Record<Status, { letter: string; word: string; colour: string }> = {
  added: { letter: 'A', word: 'Added', colour: 'gitDecoration.addedResourceForeground' },
  modified: { letter: 'M', word: 'Modified', colour: 'gitDecoration.modifiedResourceForeground' },
  deleted: { letter: 'D', word: 'Deleted', colour: 'gitDecoration.deletedResourceForeground' },
  renamed: { letter: 'R', word: 'Renamed', colour: 'gitDecoration.renamedResourceForeground' },
  reverted: { letter: '=', word: 'Changed, and back as it was', colour: 'descriptionForeground' },
};

/** The status is in the URI, so that the same file can have a different status under each root. */
export function statusUri(path: string, status?: Status): vscode.Uri {
  return uriOf(STATUS_SCHEME, path).with({ query: status });
}

/** A badge has room for two characters. */
const MOST_IN_BADGE = 99;

/** Undefined if there is nothing to count, or too much. */
export function waitingUri(files: number): vscode.Uri | undefined {
  const fits = files > 0 && files <= MOST_IN_BADGE;
  return fits ? vscode.Uri.from({ scheme: WAITING_SCHEME, path: `/${files}` }) : undefined;
}

export const statusDecorations: vscode.FileDecorationProvider = {
  provideFileDecoration({ scheme, path, query }) {
    if (scheme === WAITING_SCHEME) return new vscode.FileDecoration(path.slice(1));
    if (scheme !== STATUS_SCHEME || !Object.hasOwn(STATUSES, query)) return undefined;
    const { letter, colour } = STATUSES[query as Status];
    return new vscode.FileDecoration(letter, undefined, new vscode.ThemeColor(colour));
  },
};
