/** An agent may name a fork after the first prompt of the session that it was forked from. */
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import { asTitle, titleFromPrompt } from '../record/session-facts';

/** What may follow the prompt in such a title: a remark such as " (Branch 2)", which may be cut short. */
const REMARK = /^( ?…| \(.*[)…])$/;

/** Names each session that is called by the first prompt of `session` after its own. Call this before deleting. */
export function forgetBorrowedTitles(ledger: Ledger, session: number): void {
  const first = firstPromptOf(ledger, session);
  if (!first) return;
  const whole = asTitle(first.prompt);
  // A title that fits exactly loses its last character to the ellipsis when a remark is added.
  const opening = Array.from(whole).slice(0, -1).join('');
  const others = ledger.all<{ id: number; title: string; fork: number }>(
    `SELECT other.id, other.title, other.fork FROM sessions own JOIN sessions other USING (source_id, native_agent)
     WHERE own.id = ? AND native_agent = '' AND other.started_at > own.started_at
       AND other.title_source = 'agent' AND instr(other.title, ?) = 1`,
    session,
    opening,
  );
  for (const { id, title, fork } of others) {
    const isBorrowed =
      title === `${opening}…` ||
      (title === whole ? fork === 1 : title.startsWith(whole) && REMARK.test(title.slice(whole.length)));
    if (!isBorrowed) continue;
    ledger.run('UPDATE sessions SET title = NULL, title_source = NULL, titled_at = NULL WHERE id = ?', id);
    const own = firstPromptOf(ledger, id);
    if (own) titleFromPrompt(ledger, id, own.prompt, own.time);
    touchRoot(ledger, id);
  }
}

function firstPromptOf(ledger: Ledger, session: number): { prompt: string; time: number } | undefined {
  return ledger.get(
    'SELECT prompt, started_at AS time FROM turns WHERE session_id = ? AND prompt NOTNULL ORDER BY started_at, id LIMIT 1',
    session,
  );
}
