/** Masks the credentials in prompts, titles, commands and tasks that were stored before we masked them. */
import { maskedTask, maskedWorkspace } from '../../capture/masked-event';
import type { Task, Workspace } from '../../protocol/events';
import { maskCredentials } from '../../text/credentials';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import { asShortLine, asTitle } from '../record/session-facts';

interface TextRow {
  id: number;
  session: number | null;
  text: string;
}

const ROWS_AT_ONCE = 500;

/** Returns how many texts held a credential. */
export function maskStoredTexts(ledger: Ledger): number {
  const prompts = maskColumn(ledger, 'turns', 'prompt', maskCredentials);
  // A title that was cut from a prompt may end in a part of a token, which is not recognised alone.
  for (const { session, text } of prompts)
    ledger.run(
      'UPDATE sessions SET title = ? WHERE id = ? AND title = ?',
      asTitle(text),
      session,
      asShortLine(text),
    );
  return [
    prompts,
    maskColumn(ledger, 'sessions', 'title', maskCredentials),
    maskColumn(ledger, 'calls', 'command', maskCredentials),
    maskColumn(ledger, 'calls', 'detail', maskCredentials),
    maskColumn(ledger, 'context_changes', 'payload', maskedPayload),
  ].flat().length;
}

function maskedPayload(json: string): string {
  const payload = JSON.parse(json) as Task | Workspace;
  return JSON.stringify('operation' in payload ? maskedTask(payload) : maskedWorkspace(payload));
}

/** Returns the rows that changed, as they were. */
function maskColumn(
  ledger: Ledger,
  table: string,
  column: string,
  mask: (text: string) => string,
): TextRow[] {
  const changed: TextRow[] = [];
  const rowsAfter = (id: number): TextRow[] =>
    ledger.all(
      `SELECT rowid AS id, ${table === 'sessions' ? 'id' : 'session_id'} AS session, ${column} AS text FROM ${table}
       WHERE rowid > ? AND ${column} NOTNULL ORDER BY rowid LIMIT ${ROWS_AT_ONCE}`,
      id,
    );
  for (let rows = rowsAfter(0); rows.length > 0; rows = rowsAfter(rows.at(-1)?.id ?? Infinity)) {
    for (const row of rows) {
      const masked = mask(row.text);
      if (masked === row.text) continue;
      ledger.run(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, masked, row.id);
      if (row.session !== null) touchRoot(ledger, row.session);
      changed.push(row);
    }
  }
  return changed;
}
