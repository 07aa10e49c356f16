import { carryOutRevert, carryOutUndo } from '../changes/revert/carry-out';
import { planFilesAndHunks } from '../changes/hunks/plan-revert';
import { planUndo } from '../changes/revert/plan-undo';
import { pastReverts } from '../ledger/contents/revert-copies';
import type { StoreContext } from '../ledger/database/store-context';
import type { PastRevert, PlannedFile, Reverted, RevertSelection } from '../model/revert';

/** `unsaved` are the files with unsaved changes in an editor. `approved` is a plan, as it was shown. */
export interface RevertApi {
  planRevert(selection: RevertSelection, unsaved: readonly string[]): PlannedFile[];
  revert(selection: RevertSelection, unsaved: readonly string[], approved: readonly PlannedFile[]): Reverted;
  /** The reverts that wrote under one of the folders, or all if `folders` is left out. Newest first. */
  pastReverts(folders?: readonly string[]): PastRevert[];
  planUndo(revert: number, unsaved: readonly string[]): PlannedFile[];
  /** A file that is refused stays in the revert, so that its undo can be tried again later. */
  undoRevert(revert: number, unsaved: readonly string[], approved: readonly PlannedFile[]): PlannedFile[];
}

export function revertApi(context: StoreContext): RevertApi {
  return {
    planRevert: (selection, unsaved) => planFilesAndHunks(context, selection, unsaved),
    revert: (selection, unsaved, approved) => carryOutRevert(context, selection, unsaved, approved),
    pastReverts: (folders) => pastReverts(context.ledger, folders),
    planUndo: (revert, unsaved) => planUndo(context, revert, unsaved),
    undoRevert: (revert, unsaved, approved) => carryOutUndo(context, revert, unsaved, approved),
  };
}
