import { Refusal } from '../../model/refusal';
import type { SessionRecord } from '../../model/session';
import type { ViewFilter } from './filter';
import type { LedgerView } from './ledger-view';

/** Selects the row that the keys lead to, or else its nearest ancestor. Filters that hide the session are lifted. */
export async function revealRow(
  { tree, selection }: LedgerView,
  filter: ViewFilter,
  session: Pick<SessionRecord, 'archived'>,
  keys: readonly string[],
): Promise<void> {
  if (session.archived) await filter.set('archived', true);
  let row = await tree.find(keys);
  if (!row) {
    await filter.set('allWorkspaces', true);
    row = await tree.find(keys);
  }
  if (!row) throw new Refusal('That session is no longer listed.');
  await selection.select(row, { focus: true, expand: true });
}
