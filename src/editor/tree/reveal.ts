import { setTimeout } from 'node:timers/promises';
import type { SessionRecord } from '../../ledger/model';
import { Refusal } from '../../refusal';
import type { ViewFilter } from './filter';
import type { LedgerView } from './ledger-view';
import type { Row } from './row';

const REVEAL_ATTEMPTS = 10;
const REDRAW_MS = 200;

/** Selects the row that the keys lead to, or the nearest above it. It lifts the filters that hide the session. */
export async function revealRow(
  ledgerView: LedgerView,
  filter: ViewFilter,
  session: Pick<SessionRecord, 'archived'>,
  keys: readonly string[],
): Promise<void> {
  const { tree } = ledgerView;
  if (session.archived) await filter.set('archived', true);
  let row = await tree.find(keys);
  if (!row) {
    await filter.set('allWorkspaces', true);
    row = await tree.find(keys);
  }
  if (!row) throw new Refusal('That session is no longer listed.');
  await selectRow(ledgerView, row, { focus: true, expand: true });
}

/** The editor drops a `reveal` without a word if it is redrawing the tree, as it often is while an agent works. */
export async function selectRow(
  { tree, view }: LedgerView,
  row: Row,
  options?: { focus: boolean; expand: boolean },
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    await view.reveal(row, { select: true, ...options });
    if (attempt === REVEAL_ATTEMPTS || view.selection.some((each) => tree.isSame(each, row))) return;
    await setTimeout(REDRAW_MS);
  }
}
