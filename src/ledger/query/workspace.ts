/** Finds the roots that belong to a workspace's folders, and the folders that a root worked in. */
import { absolutePath, prefixOf } from '../../model/paths';
import type { RootFilter } from '../../model/session';
import type { Ledger } from '../database/ledger';

/** The folders of a filter, as the `@folders` parameter of `underFolders`. */
export function folderRanges(folders: readonly string[] | undefined): string | null {
  const ranges = folders?.map((given) => {
    const folder = absolutePath(given, null);
    return { folder, prefix: prefixOf(folder) };
  });
  return ranges ? JSON.stringify(ranges) : null;
}

export const underFolders = (column: string): string =>
  `EXISTS (SELECT 1 FROM json_each(@folders) AS range WHERE ${column} = range.value ->> 'folder'
     OR substr(${column}, 1, length(range.value ->> 'prefix')) = range.value ->> 'prefix')`;

/** With this many candidates, it is faster to read the roots newest first until a page is full. */
const FEW_CANDIDATES = 2000;

/** The roots that may belong to the folders, or undefined if there are too many. */
function candidateRoots(ledger: Ledger, folders: string): number[] | undefined {
  const inPlaces = (condition: string): string =>
    `SELECT root_id FROM json_each(@folders) AS range CROSS JOIN places ON ${condition}
     CROSS JOIN sessions ON sessions.id = session_id`;
  const found = ledger.column<number>(
    `${inPlaces("folder = range.value ->> 'folder'")}
     UNION ALL ${inPlaces("folder >= range.value ->> 'prefix' AND folder < (range.value ->> 'prefix') || char(0x10ffff)")}
     UNION ALL SELECT root_id FROM sessions INDEXED BY roots_without_folder WHERE root_id = id AND cwd IS NULL
     LIMIT ${FEW_CANDIDATES}`,
    { folders },
  );
  return found.length < FEW_CANDIDATES ? [...new Set(found)] : undefined;
}

/** A member changed a file by itself, or may have done so unseen. */
const HAS_CHANGES = `EXISTS (SELECT 1 FROM sessions member WHERE member.root_id = roots.id AND (
  EXISTS (SELECT 1 FROM receipts WHERE session_id = member.id AND +attribution NOTNULL AND git_operation IS NULL)
  OR EXISTS (SELECT 1 FROM calls WHERE session_id = member.id
    AND (gap IS NOT NULL OR background_until IS NOT NULL) AND outcome IS NOT 'denied')))`;

/** Newest first. A root that named no folder and changed no file belongs to every workspace. */
export function rootIds(ledger: Ledger, filter: RootFilter & { among?: readonly number[] }): number[] {
  const { folders, includeArchived = false, withChanges = false, among, limit } = filter;
  const places =
    'SELECT 1 FROM sessions member JOIN places ON session_id = member.id WHERE member.root_id = roots.id';
  const ranges = folderRanges(folders);
  const candidates = among ?? (ranges === null ? undefined : candidateRoots(ledger, ranges));
  const roots = candidates
    ? 'json_each(@candidates) AS candidate CROSS JOIN roots ON roots.id = candidate.value'
    : 'roots INDEXED BY roots_by_activity';
  return ledger.column<number>(
    `SELECT roots.id FROM ${roots} CROSS JOIN sessions s ON s.id = roots.id
     WHERE (@includeArchived OR s.archived_at IS NULL)
       AND (@folders IS NULL OR EXISTS (${places} AND ${underFolders('folder')}) OR NOT EXISTS (${places}))
       AND (NOT @withChanges OR ${HAS_CHANGES})
     ORDER BY roots.last_activity DESC, roots.id DESC LIMIT @limit`,
    {
      folders: ranges,
      candidates: JSON.stringify([...new Set(candidates)]),
      withChanges: Number(withChanges),
      includeArchived: Number(includeArchived),
      limit,
    },
  );
}

/** The folders that the lineage's sessions named as theirs, the root's first. */
export function workingFolders(ledger: Ledger, root: number): string[] {
  return ledger.column<string>(
    `SELECT folder FROM sessions JOIN places ON session_id = id WHERE root_id = ? AND worked_in
     GROUP BY folder ORDER BY min(id <> root_id), length(folder), folder`,
    root,
  );
}

/** The checkouts, and the folders without git, that our own hook watched for the lineage's calls. */
export function watchedFolders(ledger: Ledger, root: number): string[] {
  return ledger.column<string>(
    `SELECT DISTINCT folder.value FROM sessions JOIN calls ON session_id = sessions.id, json_each(folders) AS folder
     WHERE root_id = ? AND NOT calls.imported`,
    root,
  );
}

/** Whether our own hook saw the lineage change this path on this machine's disk. */
export function isWitnessedIn(ledger: Ledger, root: number, path: string): boolean {
  const found = ledger.column<number>(
    `SELECT 1 FROM receipts INDEXED BY receipts_by_path CROSS JOIN sessions ON sessions.id = session_id
     WHERE path = ? AND root_id = ? AND report IS NULL AND NOT imported LIMIT 1`,
    path,
    root,
  );
  return found.length > 0;
}
