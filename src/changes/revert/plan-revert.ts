/** The rules of a revert that span files: their order, `shared` changes, and contents that have no other copy. */
import type { StoreContext } from '../../ledger/database/store-context';
import { Refusal } from '../../model/refusal';
import type { PlannedFile } from '../../model/revert';
import type { Selection } from '../../model/scope';
import { receiptsIn, rootOf } from '../scope';
import { isNamed, selectedTrails } from '../selection';
import { type FileTrail, ownTrails, weakestAttribution } from '../trails';
import { lostSources } from './lost-sources';
import { isObstructed } from './obstacles';
import { type FinishFile, finishFile, outcomeOrRefusal, surroundingsOf, withoutWriting } from './outcomes';
import { planFile, type FilePlan } from './plan-file';

/** Plans each selected file, and hands the plan to `finish` before it plans the next. */
export function planRevert(
  context: StoreContext,
  selection: Selection,
  unsaved: readonly string[],
  finish: FinishFile = withoutWriting,
): PlannedFile[] {
  const { ledger } = context;
  const surroundings = surroundingsOf(context, rootOf(ledger, selection.session), unsaved);
  const trails = ledger.read(() => selectedTrails(ledger, selection));
  const selected = new Set(trails.map(({ path }) => path));
  const obstructed = new Set(trails.filter(({ path, previousPath }) => isObstructed(previousPath ?? path)));
  const plan = (trail: FileTrail): FilePlan => {
    if (weakestAttribution(trail.receipts) === 'shared' && !isSelectedAlone(trail, selection)) {
      throw new Refusal('another session may have made this change. Revert the file on its own to confirm');
    }
    return planFile(trail, surroundings);
  };
  // Which files hold the only copy of another file is decided before anything is written.
  const all = ledger.read(() => ownTrails(receiptsIn(ledger, selection)));
  const lost = lostSources(all, trails, (source) => {
    const { kind } = outcomeOrRefusal(() => plan(source).outcome);
    return kind === 'refused' || (kind !== 'nothing' && !selected.has(source.path));
  });
  const planAndFinish = (trail: FileTrail): PlannedFile => {
    const { path, previousPath, receipts } = trail;
    const outcome = outcomeOrRefusal(() => {
      const planned = plan(trail);
      const source = planned.replacements.length > 0 && lost.get(path);
      if (source)
        throw new Refusal(`conflict: it holds what ${source} held, and that would not be brought back`);
      return finishFile(finish, planned, path, surroundings);
    });
    return { path, previousPath, attribution: weakestAttribution(receipts), outcome };
  };
  return [...trails.filter((trail) => !obstructed.has(trail)), ...obstructed].map(planAndFinish);
}

const isSelectedAlone = (trail: FileTrail, { paths, receipt }: Selection): boolean =>
  receipt !== undefined || (paths?.length === 1 && isNamed(trail, paths[0] ?? []));
