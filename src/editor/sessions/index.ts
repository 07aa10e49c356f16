import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import type { ViewFilter } from '../tree/filter';
import { createLedgerView, type LedgerView } from '../tree/ledger-view';
import { revealRow } from '../tree/reveal';
import { sessionKey } from './appearance';
import { sessionCommands } from './choose';
import { registerLifecycle } from './lifecycle';
import { topRows } from './session-rows';

export function register(host: Host, ledger: LiveLedger, filter: ViewFilter): LedgerView {
  const sessions = createLedgerView(host, ledger, filter, {
    name: 'sessions',
    topRows,
    briefOnFailure: true,
  });

  sessionCommands(host, ledger)(
    'revealInSessions',
    { question: 'Which session should be revealed?' },
    async (session) => {
      const parents = new Map(
        (await ledger.api.lineage(session.id, true)).map(({ id, parent }) => [id, parent]),
      );
      const keys: string[] = [];
      for (let id: string | null | undefined = session.id; id; id = parents.get(id))
        keys.push(sessionKey(id));
      await revealRow(sessions, filter, session, keys.reverse());
    },
  );
  registerLifecycle(host, ledger);
  return sessions;
}
