import type { LiveLedger } from '../live/live-ledger';
import type { Workspace } from '../workspace';

/** What the rows of one refresh read from, and are worded against. */
export interface Scope {
  readonly api: LiveLedger['api'];
  readonly workspace: Workspace;
  readonly now: Date;
}

/** Whose files a list holds: a root's, or nobody's. */
export interface Owner {
  readonly root: string | null;
  readonly title: string;
}

export const PAGE_SIZES = { roots: 25, files: 200, changes: 50 } as const;
