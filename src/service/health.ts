import { listEntries } from '../inbox/inbox';
import { checkLedger, type LedgerHealth } from '../ledger/health';
import { countRejected } from '../ledger/rejected';
import { counted, formatBytes } from '../review/wording';
import { storeSize } from '../store/leftovers';
import type { Context } from './context';

export interface StoreHealth extends LedgerHealth {
  bytes: number;
  /** Inbox entries that are not recorded yet. */
  waiting: number;
  rejected: number;
  /** The same in words. */
  summary: string;
}

export interface HealthApi {
  /** Checks the database's integrity and every content's hash. */
  health(): StoreHealth;
}

export function healthApi({ store, ledger }: Context): HealthApi {
  return {
    health: () =>
      ledger.read(() => {
        const found = checkLedger(ledger);
        const [bytes, waiting, rejected] = [
          storeSize(store),
          listEntries(store).length,
          countRejected(ledger),
        ];
        const summary = [
          formatBytes(bytes),
          counted(found.sessions, 'session'),
          counted(found.receipts, 'change'),
          waiting > 0 && `${waiting} waiting in the inbox`,
          rejected > 0 && counted(rejected, 'rejected event'),
          found.problems.length === 0 ? 'database and contents intact' : 'DAMAGED',
        ];
        return { ...found, bytes, waiting, rejected, summary: summary.filter(Boolean).join(', ') };
      }),
  };
}
