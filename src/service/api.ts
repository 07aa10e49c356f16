import type { EvidenceKey, RootFilter, SessionRecord, Side } from '../ledger/model';
import type { Change, ChangedFile, FilesChanged, Totals } from '../review/model';

export interface RootSummary {
  session: SessionRecord;
  totals: Totals;
  /** The title of the session it was forked from, if we know that one. */
  forkOf: string | null;
}

export type Snapshot = { kind: 'bytes'; bytes: Uint8Array } | Exclude<Side, { kind: 'bytes' }>;

/** Everything the editor and the command line ask of the store. Arguments and results are plain data. */
export interface Api {
  /** Expires abandoned calls and drains the inbox. `revision` differs whenever any process changed the ledger. */
  sync(): Promise<{ revision: number; warnings: string[] }>;
  /** Newest first. */
  roots(filter: RootFilter): { roots: RootSummary[]; more: boolean };
  /** `session` is our id, a unique prefix of it, or the agent's own id. `limit` cuts `files`, not `totals`. */
  files(session: string, limit?: number): FilesChanged;
  unattributed(folders?: readonly string[], limit?: number): FilesChanged;
  /** The receipts behind a file of `files` (or of `unattributed`, with a null root), oldest first. */
  changes(root: string | null, file: Pick<ChangedFile, 'path' | 'imported'>, limit?: number): Change[];
  snapshot(key: EvidenceKey): Snapshot;
  close(): void;
}
