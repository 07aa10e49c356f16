import * as vscode from 'vscode';
import type { Status } from '../../model/changed-file';
import { uriOf } from '../diffs/uri';

/** Rows have a scheme of their own, so that git's and the linters' marks for today's file stay off them. */
const STATUS_SCHEME = 'agent-lineage-status';

export const STATUSES: Record<Status, { letter: string; word: string; colour: string }> = {
  added: { letter: 'A', word: 'Added', colour: 'gitDecoration.addedResourceForeground' },
  modified: { letter: 'M', word: 'Modified', colour: 'gitDecoration.modifiedResourceForeground' },
  deleted: { letter: 'D', word: 'Deleted', colour: 'gitDecoration.deletedResourceForeground' },
  renamed: { letter: 'R', word: 'Renamed', colour: 'gitDecoration.renamedResourceForeground' },
  reverted: { letter: '=', word: 'Changed, and back as it was', colour: 'descriptionForeground' },
};

/** The status is part of the URI, so one file can have another status under another root. */
export function statusUri(path: string, status?: Status): vscode.Uri {
  return uriOf(STATUS_SCHEME, path).with({ query: status });
}

export const statusDecorations: vscode.FileDecorationProvider = {
  provideFileDecoration({ scheme, query }) {
    if (scheme !== STATUS_SCHEME || !Object.hasOwn(STATUSES, query)) return undefined;
    const { letter, colour } = STATUSES[query as Status];
    return new vscode.FileDecoration(letter, undefined, new vscode.ThemeColor(colour));
  },
};
