/** Reverts and their undoing. Each is planned first, and then writes only what the approved plan said. */
import { type FileTrail, ownTrails, weakestAttribution } from '../changes/files/net';
import { guardOf } from '../changes/revert/guard';
import { lostSources } from '../changes/revert/lost-sources';
import { mustWait } from '../changes/revert/obstacles';
import { foundAt, planFile, type Planned, planUndo, type Surroundings } from '../changes/revert/plan-file';
import { removeDraft, writeVersion } from '../changes/revert/write';
import { receiptsIn, rootOf } from '../changes/scope';
import { isNamed, selectedTrails, type Selection } from '../changes/selection';
import { readContent } from '../ledger/contents/contents';
import {
  beginRevert,
  dropReplacement,
  pastReverts,
  readReplacement,
  replacedPaths,
  rootOfRevert,
  saveReplacement,
} from '../ledger/contents/revert-copies';
import { touchRoot } from '../ledger/database/session-rows';
import type { Context } from '../ledger/database/store-context';
import { workingFolders } from '../ledger/record/review-marks';
import { codeOf, messageOf, Refusal } from '../model/refusal';
import type { Outcome, PastRevert, PlannedFile, Replacement } from '../model/revert';
import { isLink, isSameVersion } from '../model/side';
import { beginSave, reportSave } from '../recorder/person-saves';
import { readSettings } from '../store/settings';

/** `unsaved` are the files with unsaved changes in an editor. `approved` is a plan, as it was shown. */
export interface RevertApi {
  planRevert(selection: Selection, unsaved: readonly string[]): PlannedFile[];
  /** Returns what became of each file, and the id to undo it by if anything was written. */
  revert(selection: Selection, unsaved: readonly string[], approved: readonly PlannedFile[]): Reverted;
  /** Newest first: those that wrote under one of the folders, or all. */
  pastReverts(folders?: readonly string[]): PastRevert[];
  planUndo(revert: number, unsaved: readonly string[]): PlannedFile[];
  /** What is refused can be tried again later. */
  undoRevert(revert: number, unsaved: readonly string[], approved: readonly PlannedFile[]): PlannedFile[];
}

export interface Reverted {
  id: number | null;
  files: PlannedFile[];
}

export function revertApi(context: Context): RevertApi {
  const { ledger, store } = context;
  const surroundings = (root: number, unsaved: readonly string[], gone: Set<string>): Surroundings => ({
    gone,
    guard: guardOf({ folders: workingFolders(ledger, root), store: store.root, unsaved }),
    read: (hash) => readContent(ledger, hash),
    maxFileBytes: readSettings(store).maxFileBytes,
  });

  function eachFile(selection: Selection, unsaved: readonly string[], finish: Finish): PlannedFile[] {
    const gone = new Set<string>();
    const around = surroundings(rootOf(ledger, selection.session), unsaved, gone);
    const trails = ledger.read(() => selectedTrails(ledger, selection));
    const selected = new Set(trails.map(({ path }) => path));
    const waiting = new Set(trails.filter(({ path, previousPath }) => mustWait(previousPath ?? path)));
    const plan = (trail: FileTrail): Planned => {
      if (weakestAttribution(trail.receipts) === 'shared' && !isAlone(trail, selection)) {
        throw new Refusal('another session may have made this change. Revert the file on its own to confirm');
      }
      return planFile(trail, around);
    };
    // Decided before anything is written.
    const all = ledger.read(() => ownTrails(receiptsIn(ledger, selection)));
    const lost = lostSources(all, trails, (source) => {
      const { kind } = outcomeOf(() => plan(source).outcome);
      return kind === 'refused' || (kind !== 'nothing' && !selected.has(source.path));
    });
    const settle = (trail: FileTrail): PlannedFile => {
      const { path, previousPath, receipts } = trail;
      const outcome = outcomeOf(() => {
        const planned = plan(trail);
        const source = planned.replacements.length > 0 && lost.get(path);
        if (source)
          throw new Refusal(`conflict: it holds what ${source} held, and that would not be brought back`);
        return noteRemovals(finish(planned, path), planned, gone);
      });
      return { path, previousPath, attribution: weakestAttribution(receipts), outcome };
    };
    return [...trails.filter((trail) => !waiting.has(trail)), ...waiting].map(settle);
  }

  function eachReplacement(revert: number, unsaved: readonly string[], finish: Finish): PlannedFile[] {
    const root = rootOfRevert(ledger, revert);
    if (root === undefined) throw new Refusal(`There is no revert ${revert} to undo.`);
    const gone = new Set<string>();
    const around = surroundings(root, unsaved, gone);
    // The halves of a rename follow one another.
    let notBack: string | undefined;
    return replacedPaths(ledger, revert).flatMap((path) => {
      const saved = readReplacement(ledger, revert, path);
      if (!saved) return [];
      const outcome = outcomeOf(() => {
        const planned = planUndo(saved, around);
        if (planned.outcome.kind === 'delete' && notBack !== undefined)
          throw new Refusal(`conflict: ${notBack} cannot be brought back, and this may be the only copy`);
        return noteRemovals(finish(planned, path), planned, gone);
      });
      notBack = outcome.kind === 'refused' && saved.written.kind === 'absent' ? path : undefined;
      return { path, previousPath: null, attribution: null, outcome };
    });
  }

  /** Even a sync that finds nothing new must tell the views that files were reverted. */
  const changeLedger = <Result>(root: number | undefined, work: () => Result): Result =>
    ledger.write(() => {
      if (root !== undefined) touchRoot(ledger, root);
      return work();
    });

  return {
    planRevert: (selection, unsaved) => eachFile(selection, unsaved, ({ outcome }) => outcome),

    revert(selection, unsaved, approved) {
      const root = rootOf(ledger, selection.session);
      const check = approvalOf(approved);
      let id: number | null = null;
      const write: Finish = ({ outcome, replacements }, path) => {
        if (outcome.kind === 'nothing') return outcome;
        check(path, outcome);
        const revert = changeLedger(root, () => {
          const begun = id ?? beginRevert(ledger, root);
          for (const replacement of replacements) saveReplacement(ledger, begun, replacement);
          return begun;
        });
        for (const [index, replacement] of replacements.entries()) {
          try {
            writeAsPerson(context, replacement);
          } catch (error) {
            if (!isTroubleWithFile(error)) throw error;
            changeLedger(root, () => {
              for (const unwritten of replacements.slice(index))
                dropReplacement(ledger, revert, unwritten.path);
            });
            throw error;
          }
          id = revert;
        }
        return outcome;
      };
      try {
        const files = eachFile(selection, unsaved, write);
        return { id, files };
      } catch (error) {
        throw stoppedBy(error, id, REVERT_STOPPED);
      }
    },

    pastReverts: (folders) => pastReverts(ledger, folders),

    planUndo: (revert, unsaved) => eachReplacement(revert, unsaved, ({ outcome }) => outcome),

    undoRevert(revert, unsaved, approved) {
      const root = rootOfRevert(ledger, revert);
      const check = approvalOf(approved);
      let lastWritten: string | null = null;
      const write: Finish = ({ outcome, replacements }, path) => {
        if (outcome.kind !== 'nothing') check(path, outcome);
        removeDraft(path);
        for (const replacement of replacements) {
          writeAsPerson(context, replacement);
          lastWritten = path;
        }
        changeLedger(root, () => dropReplacement(ledger, revert, path));
        return outcome;
      };
      try {
        return eachReplacement(revert, unsaved, write);
      } catch (error) {
        throw stoppedBy(error, lastWritten, UNDO_STOPPED);
      }
    },
  };
}

const CHANGED = 'it has changed since the plan was shown';
const REVERT_STOPPED = 'The revert stopped after some files were written. Undo it to put them back.';
const UNDO_STOPPED = 'The undo stopped after some files were put back. Run it again to finish.';

type Finish = (planned: Planned, path: string) => Outcome;

/** `progress` is null while nothing has been written. */
function stoppedBy(error: unknown, progress: number | string | null, advice: string): unknown {
  return progress === null ? error : new Error(`${advice} ${messageOf(error)}`, { cause: error });
}

const isAlone = (trail: FileTrail, { paths, receipt }: Selection): boolean =>
  receipt !== undefined || (paths?.length === 1 && isNamed(trail, paths[0] ?? []));

function noteRemovals(outcome: Outcome, { replacements }: Planned, gone: Set<string>): Outcome {
  for (const { path, written } of replacements) if (written.kind === 'absent') gone.add(path);
  return outcome;
}

const isTroubleWithFile = (error: unknown): boolean =>
  error instanceof Refusal || codeOf(error)?.startsWith('E') === true;

/** One file's trouble does not stop the others. Trouble with the ledger does, as nothing could be undone. */
function outcomeOf(work: () => Outcome): Outcome {
  try {
    return work();
  } catch (error) {
    if (!isTroubleWithFile(error)) throw error;
    return { kind: 'refused', reason: messageOf(error) };
  }
}

function approvalOf(approved: readonly PlannedFile[]): (path: string, outcome: { stamp: string }) => void {
  const stamps = new Map(approved.map(({ path, outcome }) => [path, 'stamp' in outcome && outcome.stamp]));
  return (path, { stamp }) => {
    if (stamps.get(path) !== stamp) throw new Refusal(CHANGED);
  };
}

/** Reported like a save, so that an agent's open call does not take the write for its own. */
function writeAsPerson({ store }: Context, { path, replaced, written, permissions }: Replacement): void {
  // Saving what is replaced may have had to wait for the ledger.
  if (!isSameVersion(foundAt(path, readSettings(store).maxFileBytes), replaced)) throw new Refusal(CHANGED);
  const save = isLink(replaced) || isLink(written) ? undefined : beginSave(store, path, new Date());
  writeVersion(path, written, permissions);
  try {
    if (save) reportSave(store, save, new Date());
  } catch (error) {
    // The file is written, so this is the store's trouble and must not pass for a refusal.
    throw new Error(`${path} was written, but that could not be recorded: ${messageOf(error)}`, {
      cause: error,
    });
  }
}
