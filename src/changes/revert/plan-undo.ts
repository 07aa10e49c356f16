/** The rules of undoing a revert that span files. */

import { readReplacement, replacedPaths, rootOfRevert } from '../../ledger/contents/revert-copies';
import type { StoreContext } from '../../ledger/database/store-context';
import { Refusal } from '../../model/refusal';
import type { PlannedFile } from '../../model/revert';
import { type Finish, finishFile, outcomeOrRefusal, surroundingsOf, withoutWriting } from './outcomes';
import { planFileUndo } from './plan-file';

/** Plans each file that the revert wrote, the last first, and hands the plan to `finish` before it plans the next. */
export function planUndo(
  context: StoreContext,
  revert: number,
  unsaved: readonly string[],
  finish: Finish = withoutWriting,
): PlannedFile[] {
  const { ledger } = context;
  const root = rootOfRevert(ledger, revert);
  if (root === undefined) throw new Refusal(`There is no revert ${revert} to undo.`);
  const around = surroundingsOf(context, root, unsaved);
  // The two halves of a rename follow one another. If the first cannot come back, the second must not be deleted.
  let notBack: string | undefined;
  return replacedPaths(ledger, revert).flatMap((path) => {
    const saved = readReplacement(ledger, revert, path);
    if (!saved) return [];
    const outcome = outcomeOrRefusal(() => {
      const planned = planFileUndo(saved, around);
      if (planned.outcome.kind === 'delete' && notBack !== undefined)
        throw new Refusal(`conflict: ${notBack} cannot be brought back, and this may be the only copy`);
      return finishFile(finish, planned, path, around);
    });
    notBack = outcome.kind === 'refused' && saved.written.kind === 'absent' ? path : undefined;
    return { path, previousPath: null, attribution: null, outcome };
  });
}
