/** Names the undos that a deletion takes with it. A revert's saved files hold the session's lines, so they go too. */
import { basename } from 'node:path';
import { counted } from '../../text/quantities';
import type { Ledger } from '../database/ledger';

const FILES_NAMED = 3;

export interface SavedUndo {
  revert: number;
  time: number;
  files: number;
  /** The first few, as JSON. */
  paths: string;
}

/** The reverts that can be undone, in the lineage of `root` or in all, oldest first. */
export function savedUndos(ledger: Ledger, root: number | null = null): SavedUndo[] {
  return ledger.all(
    `SELECT id AS revert, time, (SELECT count(*) FROM replacements WHERE revert_id = reverts.id) AS files,
       (SELECT json_group_array(path) FROM
         (SELECT path FROM replacements WHERE revert_id = reverts.id ORDER BY path LIMIT ${FILES_NAMED})) AS paths
     FROM reverts WHERE NOT by_edit AND (@root IS NULL OR root_id = @root) ORDER BY id`,
    { root },
  );
}

/** Such as `Revert 2 of Mar 4, 2027, 09:15: a.ts, b.ts, c.ts and 2 more files`. */
export function describeUndo({ revert, time, files, paths }: SavedUndo): string {
  const when = new Date(time).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'short',
    hourCycle: 'h23',
  });
  const names = (JSON.parse(paths) as string[]).map((path) => basename(path)).join(', ');
  const others = files > FILES_NAMED ? ` and ${counted(files - FILES_NAMED, 'more file')}` : '';
  return `Revert ${revert} of ${when}: ${names}${others}`;
}
