/** Plans the undo of a revert: it takes the revert's writes back, just as a revert takes back a session's changes. */
import { basename } from 'node:path';
import { readReplacement, replacedPaths, revertById } from '../../ledger/contents/revert-copies';
import type { StoreContext } from '../../ledger/database/store-context';
import { isIdenticalState } from '../../model/file-state';
import { Refusal } from '../../model/refusal';
import type { PlannedFile, Replacement } from '../../model/revert';
import { type FilePlan, planInPlace, planRespelling, readGuarded } from './file-plan';
import { type FinishFile, finishFile, outcomeOrRefusal, withoutWriting } from './outcomes';
import { Surroundings } from './surroundings';
import { takeBack } from './take-back';
import { type Place, type Sought, Whereabouts } from './whereabouts';

/** As `FinishFile`. `saved` are the paths of the saved copies that the file's undo uses up. */
export type FinishUndo = (saved: readonly string[]) => FinishFile;

/** A path that the revert wrote. If it changed only the case of a name, `respelledFrom` is the name that it found. */
type Written = Sought & { respelledFrom?: string; saved: () => Replacement | undefined };

/** Plans each file that the revert wrote, the last first, and hands the plan to `finish` before it plans the next. */
export function planUndo(
  context: StoreContext,
  revert: number,
  unsaved: readonly string[],
  finish: FinishUndo = () => withoutWriting,
): PlannedFile[] {
  const past = revertById(context.ledger, revert);
  if (!past) throw new Refusal(`There is no revert ${revert} to undo.`);
  const surroundings = new Surroundings(context, past.root, past.time, unsaved);
  const places = new Whereabouts(surroundings).locate(writtenBy(revert, surroundings));
  // A rename's two halves are consecutive. If the removed file cannot come back, its copy must not be deleted.
  let unrestoredPath: string | undefined;
  return [...places].flatMap(([file, found]) => {
    const saved = file.saved();
    if (!saved) return [];
    // A file that the revert removed goes back to its own name, and only a file that is sure to be ours is deleted.
    const isFollowed =
      saved.written.kind === 'bytes' && (saved.replaced.kind === 'bytes' || found.foundBy !== 'likeness');
    const place: Place = isFollowed ? found : { path: file.path, foundBy: 'name' };
    const { path } = place;
    const outcome = outcomeOrRefusal(() => {
      const planned = planFileUndo(file, saved, place, surroundings);
      if (planned.outcome.kind === 'delete' && unrestoredPath !== undefined)
        throw new Refusal(
          `conflict: ${unrestoredPath} cannot be brought back, and this may be the only copy`,
        );
      return finishFile(finish([file.path, file.respelledFrom ?? file.path]), planned, path, surroundings);
    });
    unrestoredPath = outcome.kind === 'refused' && saved.written.kind === 'absent' ? path : undefined;
    const notes = place.foundBy === 'spelling' || path === file.path ? [] : [`it was ${basename(file.path)}`];
    return { path, previousPath: file.respelledFrom ?? null, attribution: null, outcome, notes };
  });
}

function writtenBy(revert: number, { ledger, since, spellings }: Surroundings): Written[] {
  const paths = replacedPaths(ledger, revert);
  const isPair = (to?: string, from?: string): boolean =>
    to !== undefined && from !== undefined && spellings.isRespelling(from, to);
  return paths.flatMap((path, index) => {
    if (isPair(paths[index - 1], path)) return [];
    const respelledFrom = isPair(path, paths[index + 1]) ? paths[index + 1] : undefined;
    const saved = (): Replacement | undefined => {
      const [own, other] = [path, respelledFrom].map((each) =>
        each === undefined ? each : readReplacement(ledger, revert, each),
      );
      return own && other ? { ...own, replaced: other.replaced } : own;
    };
    const change: Sought['change'] = () => {
      const { replaced, written } = saved() ?? {};
      return replaced && written && { before: replaced, after: written };
    };
    return { path, time: since, isKnownGone: false, respelledFrom, saved, change };
  });
}

function planFileUndo(
  { respelledFrom }: Written,
  saved: Replacement,
  place: Place,
  surroundings: Surroundings,
): FilePlan {
  const found = readGuarded(place.path, surroundings);
  const written = takeBack(found.replaced, saved.replaced, saved.written);
  if (
    respelledFrom !== undefined &&
    place.path !== respelledFrom &&
    surroundings.spellings.isRespelling(place.path, respelledFrom)
  )
    return planRespelling({ ...found, written }, place.path, respelledFrom);
  if (written.kind === 'absent' && found.replaced.kind === 'bytes' && place.foundBy === 'spelling')
    throw new Refusal(`it was written as ${saved.path}, and no file is deleted through another spelling`);
  const isEditedSince = found.replaced.kind === 'bytes' && !isIdenticalState(found.replaced, saved.written);
  const newPermissions = isEditedSince ? null : saved.permissions;
  return planInPlace({ ...found, written, newPermissions }, saved.written, surroundings);
}
