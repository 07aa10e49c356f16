/** Reverts and their undoing. Each is planned first, and then writes only what the approved plan said. */
import { beginSave, reportSave } from '../hook/saves';
import { readContent } from '../ledger/contents';
import { workingFolders } from '../ledger/review-queries';
import {
  beginRevert,
  dropReplacement,
  pastReverts,
  readReplacement,
  replacedPaths,
  rootOfRevert,
  saveReplacement,
} from '../ledger/reverts';
import { touchRoot } from '../ledger/sessions';
import { codeOf, messageOf, Refusal } from '../refusal';
import { type FileTrail, ownTrails, weakestAttribution } from '../review/net';
import { guardOf } from '../review/revert/guard';
import type { Outcome, PastRevert, PlannedFile, Replacement } from '../review/revert/model';
import { planFile, type Planned, planUndo, type Surroundings } from '../review/revert/plan';
import { sourceFinder } from '../review/revert/sources';
import { removeDraft, writeVersion } from '../review/revert/write';
import { isLink } from '../review/version';
import { readSettings } from '../store/settings';
import type { Context } from './context';
import { receiptsIn, rootOf } from './scope';
import { isNamed, selectedTrails, type Selection } from './selection';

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
  const surroundings = (root: number, unsaved: readonly string[]): Surroundings => ({
    guard: guardOf({ folders: workingFolders(ledger, root), store: store.root, unsaved }),
    read: (hash) => readContent(ledger, hash),
    maxFileBytes: readSettings(store).maxFileBytes,
  });

  function eachFile(selection: Selection, unsaved: readonly string[], finish: Finish): PlannedFile[] {
    const around = surroundings(rootOf(ledger, selection.session), unsaved);
    const trails = ledger.read(() => selectedTrails(ledger, selection));
    const sourcesOf = sourceFinder(ledger.read(() => ownTrails(receiptsIn(ledger, selection))));
    const selected = new Set(trails.map(({ path }) => path));
    const plan = (trail: FileTrail): Planned => {
      if (weakestAttribution(trail.receipts) === 'shared' && !isAlone(trail, selection)) {
        throw new Refusal('another session may have made this change. Revert the file on its own to confirm');
      }
      return planFile(trail, around);
    };
    const staysGone = (source: FileTrail): boolean => {
      const { kind } = outcomeOf(() => plan(source).outcome);
      return kind === 'refused' || (kind !== 'nothing' && !selected.has(source.path));
    };
    // Decided before anything is written.
    const lostSources = new Set([...new Set(trails.flatMap(sourcesOf))].filter(staysGone));
    return trails.map((trail) => {
      const { path, previousPath, receipts } = trail;
      const outcome = outcomeOf(() => {
        const planned = plan(trail);
        const lost =
          planned.replacements.length > 0 && sourcesOf(trail).find((source) => lostSources.has(source));
        if (lost)
          throw new Refusal(`conflict: it holds what ${lost.path} held, and that would not be brought back`);
        return finish(planned, path);
      });
      return { path, previousPath, attribution: weakestAttribution(receipts), outcome };
    });
  }

  function eachReplacement(revert: number, unsaved: readonly string[], finish: Finish): PlannedFile[] {
    const root = rootOfRevert(ledger, revert);
    if (root === undefined) throw new Refusal(`There is no revert ${revert} to undo.`);
    const around = surroundings(root, unsaved);
    return replacedPaths(ledger, revert).flatMap((path) => {
      const saved = readReplacement(ledger, revert, path);
      const outcome = saved && outcomeOf(() => finish(planUndo(saved, around), path));
      return outcome ? { path, previousPath: null, attribution: null, outcome } : [];
    });
  }

  /** Even a sync that finds nothing new must tell the views that files were reverted. */
  const changeLedger = (root: number | undefined, work: () => void): void =>
    ledger.write(() => {
      work();
      if (root !== undefined) touchRoot(ledger, root);
    });

  return {
    planRevert: (selection, unsaved) => eachFile(selection, unsaved, ({ outcome }) => outcome),

    revert(selection, unsaved, approved) {
      const root = rootOf(ledger, selection.session);
      const check = approvalOf(approved);
      let id: number | null = null;
      const files = eachFile(selection, unsaved, ({ outcome, replacements }, path) => {
        if (outcome.kind === 'nothing') return outcome;
        check(path, outcome);
        let revert = id;
        changeLedger(root, () => {
          revert ??= beginRevert(ledger, root);
          for (const replacement of replacements) saveReplacement(ledger, revert, replacement);
        });
        id = revert;
        for (const replacement of replacements) writeAsPerson(context, replacement);
        return outcome;
      });
      return { id, files };
    },

    pastReverts: (folders) => pastReverts(ledger, folders),

    planUndo: (revert, unsaved) => eachReplacement(revert, unsaved, ({ outcome }) => outcome),

    undoRevert(revert, unsaved, approved) {
      const root = rootOfRevert(ledger, revert);
      const check = approvalOf(approved);
      return eachReplacement(revert, unsaved, ({ outcome, replacements }, path) => {
        if (outcome.kind !== 'nothing') check(path, outcome);
        removeDraft(path);
        for (const replacement of replacements) writeAsPerson(context, replacement);
        changeLedger(root, () => dropReplacement(ledger, revert, path));
        return outcome;
      });
    },
  };
}

type Finish = (planned: Planned, path: string) => Outcome;

const isAlone = (trail: FileTrail, { paths, receipt }: Selection): boolean =>
  receipt !== undefined || (paths?.length === 1 && isNamed(trail, paths[0] ?? []));

/** One file's trouble does not stop the others. Trouble with the ledger does, as nothing could be undone. */
function outcomeOf(work: () => Outcome): Outcome {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal) && !codeOf(error)?.startsWith('E')) throw error;
    return { kind: 'refused', reason: messageOf(error) };
  }
}

function approvalOf(approved: readonly PlannedFile[]): (path: string, outcome: { stamp: string }) => void {
  const stamps = new Map(approved.map(({ path, outcome }) => [path, 'stamp' in outcome && outcome.stamp]));
  return (path, { stamp }) => {
    if (stamps.get(path) !== stamp) throw new Refusal('it has changed since the plan was shown');
  };
}

/** Reported like a save, so that an agent's open call does not take the write for its own. */
function writeAsPerson({ store }: Context, { path, replaced, written, permissions }: Replacement): void {
  const save = isLink(replaced) || isLink(written) ? undefined : beginSave(store, path, new Date());
  writeVersion(path, written, permissions);
  if (save) reportSave(store, save, new Date());
}
