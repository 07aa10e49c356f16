/** The rules of undoing a revert that span files. */
import { readReplacement, replacedPaths, rootOfRevert } from '../../ledger/contents/revert-copies';
import type { StoreContext } from '../../ledger/database/store-context';
import { Refusal } from '../../model/refusal';
import type { PlannedFile } from '../../model/revert';
import { type FinishFile, finishFile, outcomeOrRefusal, surroundingsOf, withoutWriting } from './outcomes';
import { planFileUndo } from './plan-file';

/** Plans each file that the revert wrote, the last first, and hands the plan to `finish` before it plans the next. */
export function planUndo(
  context: StoreContext,
  revert: number,
  unsaved: readonly string[],
  finish: FinishFile = withoutWriting,
): PlannedFile[] {
  const { ledger } = context;
  const root = rootOfRevert(ledger, revert);
  if (root === undefined) throw new Refusal(`There is no revert ${revert} to undo.`);
  const surroundings = surroundingsOf(context, root, unsaved);
  // A rename's two halves are consecutive. If the removed file cannot come back, its copy must not be deleted.
  let unrestoredPath: string | undefined;
  return replacedPaths(ledger, revert).flatMap((path) => {
    const saved = readReplacement(ledger, revert, path);
    if (!saved) return [];
    const outcome = outcomeOrRefusal(() => {
      const planned = planFileUndo(saved, surroundings);
      if (planned.outcome.kind === 'delete' && unrestoredPath !== undefined)
        throw new Refusal(
          `conflict: ${unrestoredPath} cannot be brought back, and this may be the only copy`,
        );
      return finishFile(finish, planned, path, surroundings);
    });
    unrestoredPath = outcome.kind === 'refused' && saved.written.kind === 'absent' ? path : undefined;
    return { path, previousPath: null, attribution: null, outcome };
  });
}
