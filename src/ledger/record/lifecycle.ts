/** Archives, pins, renames and deletes a session, at the request of the user or of the agent itself. */
import type { CaptureExtension } from '../../protocol/extensions';
import type { Ledger } from '../database/ledger';
import { sessionById, touchRoot } from '../database/session-rows';
import { deleteSession } from '../erase/deletion';
import { requestScrub } from '../erase/scrub';
import { asTitle } from './session-facts';

export function setArchived(ledger: Ledger, session: number, archived: boolean, time = ledger.now()): void {
  ledger.run('UPDATE sessions SET archived_at = ? WHERE id = ?', archived ? time : null, session);
}

/** Pins the session's root, since retention goes by root. */
export function setPinned(ledger: Ledger, session: number, pinned: boolean): void {
  ledger.run(
    'UPDATE roots SET pinned = ? WHERE id = ?',
    Number(pinned),
    sessionById(ledger, session).root_id,
  );
}

export function setTitle(ledger: Ledger, session: number, title: string): void {
  ledger.run("UPDATE sessions SET title = ?, title_source = 'user' WHERE id = ?", asTitle(title), session);
  touchRoot(ledger, session);
}

export function applyAgentLifecycle(
  ledger: Ledger,
  session: number,
  action: NonNullable<CaptureExtension['lifecycle']>,
  time: number,
): void {
  if (action !== 'delete') {
    setArchived(ledger, session, action === 'archive', time);
    return;
  }
  eraseSession(ledger, session, time);
}

/** Deletes the session, and asks for its remains to be scrubbed from the store at the next opportunity. */
export function eraseSession(ledger: Ledger, session: number, time: number): void {
  deleteSession(ledger, session, time, 'deleted');
  requestScrub(ledger);
}
