import { disown, disownedAt, undoDisown } from '../changes/disown';
import type { Fates } from '../changes/fate/fates';
import type { StoreContext } from '../ledger/database/store-context';
import { disownedFiles } from '../ledger/verdicts/disownments';
import type { Selection } from '../model/scope';
import type { Disowned, DisownedFile } from '../model/verdict';

export interface VerdictsApi {
  /** Says that the selection's `shared` and `observed` changes were not made by its sessions. */
  disown(selection: Selection): Disowned[];
  /** All sessions' disowned files, the latest first. */
  disownedFiles(): DisownedFile[];
  /** Those of a session and its descendants, at or under the paths. Each path is given in its spellings. */
  disownedAt(session: string, paths: readonly string[][]): DisownedFile[];
  undoDisown(verdicts: readonly number[]): void;
}

export function verdictsApi({ ledger }: StoreContext, fates: Fates): VerdictsApi {
  return {
    disown: (selection) => ledger.write(() => disown(fates, selection)),
    disownedFiles: () => ledger.read(() => disownedFiles(ledger)),
    disownedAt: (session, paths) => ledger.read(() => disownedAt(ledger, session, paths)),
    undoDisown: (verdicts) => ledger.write(() => undoDisown(ledger, verdicts)),
  };
}
