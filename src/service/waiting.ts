import type { Fates } from '../changes/fate/fates';
import { pendingBase } from '../changes/fate/pending-diff';
import type { FilesChangedReader } from '../changes/files/files-changed';
import { lastRootIn, repositoryFolders, statusOfFolder } from '../changes/files/folder-status';
import { type Overview, overviewOf } from '../changes/files/overview';
import type { StoreContext } from '../ledger/database/store-context';
import { readSessionRecord, resolveSession } from '../ledger/query/sessions';
import type { CheckoutStatus, FateTotals, PendingKey } from '../model/fate';
import type { FileState } from '../model/file-state';
import type { Scope } from '../model/scope';
import type { RootFilter } from '../model/session';

export interface WaitingApi {
  /**
   * Makes the next answer read the disk and git anew, as `sync` does too. `open` are the folders that the person has
   * open, and are remembered. Besides those, only what our hook saw is read.
   */
  lookAgain(open?: readonly string[]): void;
  /** The roots that changed something, with the waiting ones apart. */
  overview(filter: RootFilter): Overview;
  fateTotals(scope: Scope): FateTotals;
  /** The uncommitted files of the checkout around the folder, by owner. */
  status(folder: string): CheckoutStatus;
  /** The id of the newest root with changes in the checkout around the folder. */
  lastRoot(folder: string): string;
  /** The checkouts of the repository around the folder, removed worktrees too. Outside git, the folder itself. */
  repositoryFolders(folder: string): string[];
  /** The left side of a pending diff. */
  pendingBase(key: PendingKey): FileState<Uint8Array>;
  /** The git folders of the open checkouts. A commit, a checkout or a stash changes something in them. */
  gitFolders(): string[];
}

export function waitingApi({ ledger }: StoreContext, reader: FilesChangedReader, fates: Fates): WaitingApi {
  const fullId = (session: string): string => readSessionRecord(ledger, resolveSession(ledger, session)).id;
  return {
    lookAgain: (open) => fates.lookAgain(open),
    overview: (filter) => ledger.read(() => overviewOf(fates.look, reader, filter)),
    fateTotals: ({ session, ...narrowing }) =>
      ledger.read(() => reader.fateTotals({ session: fullId(session), ...narrowing })),
    status: (folder) => fates.readFreshly(() => statusOfFolder(fates.look, reader, folder)),
    lastRoot: (folder) => ledger.read(() => lastRootIn(fates.look, folder)),
    repositoryFolders: (folder) => ledger.read(() => repositoryFolders(fates.look, folder)),
    pendingBase: (key) => ledger.read(() => pendingBase(fates, key)),
    gitFolders: () => ledger.read(() => fates.look.places.gitFolders()),
  };
}
