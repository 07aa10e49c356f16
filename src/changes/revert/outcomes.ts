/** What a revert and an undo share as they go through their files one by one. */
import { readContent } from '../../ledger/contents/contents';
import type { StoreContext } from '../../ledger/database/store-context';
import { workingFolders } from '../../ledger/query/workspace';
import { codeOf, messageOf, Refusal } from '../../model/refusal';
import type { RevertOutcome } from '../../model/revert';
import { readSettings } from '../../store/settings';
import { guardOf } from './guard';
import type { FilePlan, Surroundings } from './plan-file';

/** Decides what becomes of one planned file. A dry run returns the plan's outcome, and a real run writes the file. */
export type FinishFile = (planned: FilePlan, path: string) => RevertOutcome;

export const withoutWriting: FinishFile = ({ outcome }) => outcome;

export function surroundingsOf(
  { ledger, store }: StoreContext,
  root: number,
  unsaved: readonly string[],
): Surroundings {
  return {
    gone: new Set(),
    guard: guardOf({ folders: workingFolders(ledger, root), store: store.root, unsaved }),
    read: (hash) => readContent(ledger, hash),
    maxFileBytes: readSettings(store).maxFileBytes,
  };
}

/** Finishes one file, and notes the paths that this removes, because a later file may need their place. */
export function finishFile(
  finish: FinishFile,
  planned: FilePlan,
  path: string,
  { gone }: Surroundings,
): RevertOutcome {
  const outcome = finish(planned, path);
  for (const replacement of planned.replacements) {
    if (replacement.written.kind === 'absent') gone.add(replacement.path);
  }
  return outcome;
}

export const isTroubleWithFile = (error: unknown): boolean =>
  error instanceof Refusal || codeOf(error)?.startsWith('E') === true;

/** Trouble with one file refuses only that file. Trouble with the ledger stops all, since no write could be undone. */
export function outcomeOrRefusal(work: () => RevertOutcome): RevertOutcome {
  try {
    return work();
  } catch (error) {
    if (!isTroubleWithFile(error)) throw error;
    return { kind: 'refused', reason: messageOf(error) };
  }
}
