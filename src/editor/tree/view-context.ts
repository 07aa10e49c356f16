import type { RootFilter } from '../../model/session';
import type { LiveLedger } from '../live/live-ledger';
import type { Workspace } from '../workspace';

/** What the rows of one refresh share: the service that they read, and the workspace and time that labels depend on. */
export interface ViewContext {
  readonly api: LiveLedger['api'];
  readonly workspace: Workspace;
  readonly filter: Omit<RootFilter, 'limit'>;
  readonly now: Date;
}

export const PAGE_SIZES = { roots: 25, sessions: 100, plans: 100, files: 200, changes: 50 } as const;
