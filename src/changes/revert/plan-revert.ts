/** The rules of a revert that span files: their order, `shared` changes, and contents that have no other copy. */
import type { StoreContext } from '../../ledger/database/store-context';
import { receiptsOf } from '../../ledger/query/receipts';
import { Refusal } from '../../model/refusal';
import type { PlannedFile, RevertSelection } from '../../model/revert';
import type { Selection } from '../../model/scope';
import { receiptsIn, rootOf } from '../scope';
import { narrowedToPaths, trailsOfOneChange } from '../selection';
import { type FileTrail, ownTrails, weakestAttribution } from '../trails';
import { copiesInGit } from './copies-in-git';
import { type CurrentFile, currentFiles } from './current-files';
import { EarlierReverts } from './earlier-reverts';
import { lostSources, type Sources, takersBySource, unseenSources } from './lost-sources';
import { sourcesThatWouldDouble } from './moved-lines';
import { isObstructed } from './obstacles';
import { OtherWriters } from './other-writers';
import { type FinishFile, finishFile, outcomeOrRefusal, withoutWriting } from './outcomes';
import { type NotedPlan, planFile } from './plan-file';
import { Surroundings, unlessRefused } from './surroundings';

/** Plans each selected file, and hands the plan to `finish` before it plans the next. */
export function planRevert(
  context: StoreContext,
  selection: RevertSelection,
  unsaved: readonly string[],
  finish: FinishFile = withoutWriting,
): PlannedFile[] {
  const { ledger } = context;
  const root = rootOf(ledger, selection.session);
  const { trails, inLineage } = ledger.read(() => {
    const [without, ofRoot] = [new Set(selection.without), receiptsOf(ledger, root)];
    const inScope = receiptsIn(ledger, selection).filter(({ id }) => !without.has(id));
    return { trails: ownTrails(inScope), inLineage: ofRoot.length > inScope.length ? ownTrails(ofRoot) : [] };
  });
  const since = trails.reduce((time, { first }) => Math.min(time, Date.parse(first.time)), ledger.now());
  const surroundings = new Surroundings(context, root, since, unsaved);
  const reverts = new EarlierReverts(surroundings);
  const all = currentFiles(trails, surroundings, reverts);
  const offered =
    selection.receipt === undefined
      ? all
      : currentFiles(trailsOfOneChange(trails, selection.receipt), surroundings, reverts);
  const files = narrowedToPaths(offered, selection, namesOf);

  const planning = { surroundings, reverts, otherWriters: new OtherWriters(surroundings, all) };
  const unseen = unseenSources(all, files, surroundings);
  const planByItself = (file: CurrentFile): NotedPlan => {
    const isAlone = isSelectedAlone(file, selection);
    if (weakestAttribution(file.receipts) === 'shared' && !isAlone && !selection.withShared)
      throw new Refusal('another session may have made this change. Revert the file on its own to confirm');
    const planned = planFile(file, isAlone, planning);
    const source = planned.replacements.length > 0 && !isAlone && unseen.get(file.path);
    if (source)
      throw new Refusal(`it holds what someone else wrote in ${source}. Name it alone to revert it`);
    return planned;
  };
  // Which files depend on others is decided before anything is written.
  const conflicts = conflictsAcrossFiles({ inScope: all, inLineage }, files, surroundings, (file) =>
    unlessRefused(() => planByItself(file)),
  );
  const notesOnCopies = copiesInGit(files, surroundings);

  const planAndFinish = (file: CurrentFile): PlannedFile => {
    const { path, previousPath, receipts } = file;
    let remarks: Pick<PlannedFile, 'notes' | 'kept'> = { notes: [] };
    const outcome = outcomeOrRefusal(() => {
      const planned = planByItself(file);
      const conflict = planned.replacements.length > 0 && conflicts.get(path);
      if (conflict) throw new Refusal(`conflict: ${conflict}`);
      const finished = finishFile(finish, planned, path, surroundings);
      const notes = [...planned.notes, ...(notesOnCopies.get(file) ?? [])];
      remarks = planned.kept ? { notes, kept: planned.kept } : { notes };
      return finished;
    });
    return { path, previousPath, attribution: weakestAttribution(receipts), outcome, ...remarks };
  };
  const obstructed = new Set(files.filter(({ path, previousPath }) => isObstructed(previousPath ?? path)));
  return [...files.filter((file) => !obstructed.has(file)), ...obstructed].map(planAndFinish);
}

/**
 * When the session moved contents between files, reverting only one end would lose them or double them. Maps the path
 * of each file that has to be left alone for that to the reason. `plan` gives nothing for a file that is refused.
 */
function conflictsAcrossFiles(
  sources: Sources & { inScope: readonly CurrentFile[] },
  files: readonly CurrentFile[],
  surroundings: Surroundings,
  plan: (file: CurrentFile) => NotedPlan | undefined,
): Map<string, string> {
  const selected = new Set(files.map(({ path }) => path));
  const current = new Map<FileTrail, CurrentFile>([...sources.inScope, ...files].map((file) => [file, file]));
  const takers = takersBySource(sources, files, surroundings);
  const [doubling, lost] = [new Map<string, string>(), new Map<string, string>()];
  const staysGone = (source: FileTrail): boolean => {
    const file = current.get(source);
    const kind = file && !doubling.has(source.path) ? plan(file)?.outcome.kind : undefined;
    return kind === undefined || (kind !== 'nothing' && !selected.has(source.path));
  };
  const planUnlessLost: typeof plan = (file) => (lost.has(file.path) ? undefined : plan(file));
  // A file that stays for the sake of one source also keeps what it took from others, which must not be doubled.
  for (let known = -1; known < lost.size;) {
    known = lost.size;
    for (const [path, taker] of sourcesThatWouldDouble(files, surroundings, planUnlessLost))
      doubling.set(path, taker);
    for (const [path, source] of lostSources(takers, staysGone)) if (!lost.has(path)) lost.set(path, source);
  }
  return new Map([
    ...[...doubling].map(
      ([path, taker]) => [path, `its lines were moved to ${taker}, and would stay there too`] as const,
    ),
    ...[...lost].map(
      ([path, source]) => [path, `it holds what ${source} held, and that would not be brought back`] as const,
    ),
  ]);
}

const namesOf = ({ path, recordedNames }: CurrentFile): string[] => [path, ...recordedNames];

const isSelectedAlone = (file: CurrentFile, { paths, receipt }: Selection): boolean =>
  receipt !== undefined || (paths?.length === 1 && namesOf(file).some((name) => paths[0]?.includes(name)));
