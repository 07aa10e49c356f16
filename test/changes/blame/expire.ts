import assert from 'node:assert/strict';
import { updateSettings } from '../../../src/store/settings';
import type { Workplace } from '../../capture/workplace';

/** Has retention take the contents of these sessions, or of all. */
export async function expire(w: Workplace, ...sessions: string[]) {
  await w.sync();
  const spared = w.api
    .sessions()
    .filter(({ id, root, nativeId }) => id === root && sessions.length > 0 && !sessions.includes(nativeId));
  for (const { id } of spared) w.api.pin(id, true);
  updateSettings(w.store, { keepContentsBytes: 0 });
  w.api.prune();
  updateSettings(w.store, { keepContentsBytes: undefined });
  for (const { id } of spared) w.api.pin(id, false);
  const held = 'SELECT count(after_content) FROM receipts';
  if (sessions.length === 0) assert.equal(w.context.ledger.number(held), 0);
}
