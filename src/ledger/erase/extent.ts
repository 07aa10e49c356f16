/** What a deletion would take, and which sessions it would leave behind. */
import type { Ledger } from '../database/ledger';
import { sessionById, subtreeOf } from '../database/session-rows';
import { type SavedUndo, savedUndos } from './lost-undos';
import { callsThatStarted } from './spawning-arguments';

const MEMBERS = '(SELECT value FROM json_each(@members))';

/** What deleting some sessions would take. Each count includes their descendants'. */
export interface DeletionExtent {
  /** Those sessions and their descendants, without the ones that are deleted already. */
  members: number[];
  prompts: number;
  calls: number;
  changes: number;
  files: number;
  /** Those of the whole lineages, because any of their reverts may have saved these sessions' lines. */
  undos: SavedUndo[];
}

export function deletionExtent(ledger: Ledger, sessions: number[]): DeletionExtent {
  const members = { members: JSON.stringify(sessions.flatMap((id) => subtreeOf(ledger, id))) };
  const count = (what: string, from: string): number =>
    ledger.number(`SELECT count(${what}) FROM ${from} IN ${MEMBERS}`, members);
  const living = ledger.all<{ id: number; native_agent: string }>(
    `SELECT sessions.id, native_agent FROM json_each(@members) AS member JOIN sessions ON sessions.id = member.value
     WHERE deleted_at IS NULL ORDER BY member.key`,
    members,
  );
  const instructions = living.flatMap((row) => (row.native_agent ? callsWithPromptOf(ledger, row.id) : []));
  return {
    members: living.map(({ id }) => id),
    prompts: count('prompt', 'turns WHERE session_id') + new Set(instructions).size,
    calls: count('*', 'calls WHERE session_id'),
    changes: count('*', 'receipts WHERE session_id'),
    files: count('DISTINCT path', 'receipts WHERE session_id'),
    undos: sessions.flatMap((id) => savedUndos(ledger, sessionById(ledger, id).root_id)),
  };
}

/**
 * The calls that hold a prompt of the subagent which none of its turns has. Many agents report it only there. An
 * imported call holds only the subagent's description.
 */
function callsWithPromptOf(ledger: Ledger, subagent: number): number[] {
  return ledger.column<number>(
    `SELECT id FROM calls WHERE id IN (SELECT value FROM json_each(?)) AND detail NOTNULL AND NOT imported
       AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.session_id = ? AND instr(prompt, calls.detail))`,
    JSON.stringify(callsThatStarted(ledger, subagent)),
    subagent,
  );
}

/**
 * The roots that the session started, at any depth: those that name it or one of them as their legacy parent. A
 * subagent also counts by its main session's id, since the parent between them may be deleted or unknown.
 */
export function separateRootsUnder(ledger: Ledger, session: number): number[] {
  return ledger.column<number>(
    `WITH RECURSIVE started (id) AS (
       SELECT @session
       UNION SELECT child.id FROM started JOIN sessions child ON child.spawner_id = started.id
       UNION SELECT subagent.id FROM started JOIN sessions main USING (id)
         JOIN sessions subagent USING (native_session, source_id) WHERE main.native_agent = '')
     SELECT id FROM started JOIN sessions USING (id) WHERE root_id = id AND id <> @session ORDER BY started_at, id`,
    { session },
  );
}
