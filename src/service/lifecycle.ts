import type { StoreContext } from '../ledger/database/store-context';
import { deletionExtent } from '../ledger/erase/deletion';
import { Expiry } from '../ledger/erase/expiry';
import type { Pruned } from '../ledger/erase/retention';
import { readSessionRecord, resolveSession } from '../ledger/query/sessions';
import { eraseSession, setArchived, setPinned, setTitle } from '../ledger/record/lifecycle';
import { Refusal } from '../model/refusal';
import type { SessionRecord } from '../model/session';
import { type ErasedSecrets, eraseSecrets } from '../recorder/upkeep/erase-secrets';
import { finishErasing, prune } from '../recorder/upkeep/housekeeping';
import { storeSize } from '../store/leftovers';
import { listOpenCalls } from '../store/open-calls';
import { setAsideFolders } from '../store/set-aside';
import { readSettings } from '../store/settings';
import { counted } from '../text/quantities';
import { describeDeletion, describeLostUndos } from './deletion-wording';
import { lineKeeper, syncStore } from './upkeep';

export interface PruneResult extends Pruned {
  bytesBefore: number;
  bytesAfter: number;
  secrets: ErasedSecrets;
  /** The places in the store that could not be searched for secrets. */
  warnings: string[];
}

/** A method that returns a session returns it as it is after the change. */
export interface LifecycleApi {
  /** A session under an archived ancestor stays archived until that one is restored. */
  archive(session: string, archived: boolean): SessionRecord;
  /** Pins the session's root. */
  pin(session: string, pinned: boolean): SessionRecord;
  rename(session: string, title: string): SessionRecord;
  /** For the confirmation: sentences that say what `delete` would take and what would stay. */
  deletionPlan(session: string): { session: SessionRecord; consequences: string[]; lostUndos: string[] };
  /** Returns warnings, such as that the erasing has to be finished later. */
  delete(session: string): Promise<string[]>;
  /** Applies retention now, erases stored secrets, and gives all the free space back. */
  prune(): PruneResult;
}

export function lifecycleApi(context: StoreContext): LifecycleApi {
  const { store, ledger } = context;
  const changeSession = (session: string, work: (id: number) => void): SessionRecord =>
    ledger.write(() => {
      const id = resolveSession(ledger, session);
      work(id);
      return readSessionRecord(ledger, id);
    });

  return {
    archive: (session, archived) => changeSession(session, (id) => setArchived(ledger, id, archived)),

    pin: (session, pinned) => changeSession(session, (id) => setPinned(ledger, id, pinned)),

    rename(session, title) {
      if (title.trim() === '') throw new Refusal('A title cannot be empty.');
      return changeSession(session, (id) => setTitle(ledger, id, title));
    },

    deletionPlan: (name) =>
      ledger.read(() => {
        const id = resolveSession(ledger, name);
        const session = readSessionRecord(ledger, id);
        const extent = deletionExtent(ledger, id);
        return {
          session,
          consequences: describeDeletion(session, extent),
          lostUndos: describeLostUndos(extent.undos),
        };
      }),

    async delete(session) {
      // The first sync records descendants still in the inbox, so that they go too. The second scrubs the store.
      await syncStore(context);
      ledger.write(() => eraseSession(ledger, resolveSession(ledger, session), ledger.now()));
      const { warnings } = await syncStore(context);
      const setAsideWarnings = setAsideFolders(store).map(
        (folder) =>
          `The damaged ledger in ${folder} may still hold this session. Remove that folder to erase it.`,
      );
      return [...warnings, ...setAsideWarnings];
    },

    prune() {
      const bytesBefore = storeSize(store);
      const settings = readSettings(store);
      const pruned = prune(context, settings, new Expiry(ledger, lineKeeper(context), Infinity), Infinity);
      const secrets = eraseSecrets(context, settings);
      finishErasing(context);
      const openCalls = listOpenCalls(store).length;
      const warnings = setAsideFolders(store).map(
        (folder) =>
          `The damaged ledger in ${folder} was not searched for secrets. Remove that folder to erase it.`,
      );
      if (openCalls > 0)
        warnings.push(
          `Copies of files are kept for ${counted(openCalls, 'tool call')} still running, and were not searched for secrets. Prune again later.`,
        );
      return { ...pruned, bytesBefore, bytesAfter: storeSize(store), secrets, warnings };
    },
  };
}
