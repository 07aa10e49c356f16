import { outermostBytes, type Snapshot, snapshotOf } from '../changes/evidence';
import { ChangedSince } from '../changes/files/changed-since';
import { contentsAt, filesUnder, type FolderContents, type Level } from '../changes/files/folder-tree';
import {
  type FileGroup,
  filesIn,
  type GroupedFiles,
  type GroupTotals,
  groupTotalsOf,
  leadingTotals,
} from '../changes/files/live-and-imported';
import {
  byPath,
  changeOf,
  fileTrails,
  gitOperationsOf,
  netFile,
  ownTrails,
  totalsOf,
} from '../changes/files/net';
import type { Measure } from '../changes/lines/diff-cache';
import { runsOf } from '../changes/lines/stretches';
import { Recent } from '../changes/recent-cache';
import { type Part, receiptsIn, rootOf, type Scope, trailIn, unknownChangesIn } from '../changes/scope';
import type { Selection } from '../changes/selection';
import { revertTimes } from '../ledger/contents/revert-copies';
import type { Context } from '../ledger/database/store-context';
import { unattributedReceipts } from '../ledger/query/receipts';
import { describeSession, resolveSession, rootRevision } from '../ledger/query/sessions';
import { rootIds } from '../ledger/query/workspace';
import type { Change, ChangedFile, FilesChanged, Totals } from '../model/changed-file';
import type { EvidenceKey, Receipt, RootFilter, SessionRecord, SideName } from '../model/receipt';

export type { Snapshot } from '../changes/evidence';

export interface RootSummary {
  session: SessionRecord;
  totals: Totals;
  /** How many of the files that were recorded live wait for a review. */
  unreviewed: number;
  /** The title of the session it was forked from, if we know that one. */
  forkOf: string | null;
}

/** A `session` is named by our id, a unique prefix of it, or the agent's own id. */
export interface FilesApi {
  /** Newest first. */
  roots(filter: RootFilter): { roots: RootSummary[]; more: boolean };
  /** Of any session, with its descendants. */
  summary(session: string): RootSummary;
  /** Files Changed for the session's root. `limit` cuts `files`, not `totals`. */
  files(session: string, limit?: number): FilesChanged;
  /** Narrowed to the session and its descendants, or further. Pass the same to `changes`. */
  filesWithin(session: string, limit?: number, narrowing?: Part): FilesChanged;
  /** `filesWithin`, with the files of one group only, so that each group is paged by itself. */
  filesInGroup(session: string, group: FileGroup, limit?: number, narrowing?: Part): GroupedFiles;
  /** One level of a group's files. `limit` cuts the folders and then the files, and `total` counts both. */
  folderContents(
    session: string,
    group: FileGroup,
    level: Level,
    limit: number,
    narrowing?: Part,
  ): FolderContents & { total: number };
  /** The files of a scope, or of some of its folders. `limit` cuts `files`, not `totals`. */
  selectedFiles(selection: Omit<Selection, 'receipt'>, limit: number): Pick<FilesChanged, 'files' | 'totals'>;
  /** The files of one of `gitOperations`. */
  gitOperationFiles(session: string, call: number, limit?: number): ChangedFile[];
  unattributed(folders?: readonly string[], limit?: number): FilesChanged;
  /** The receipts behind a file of `files` (or of `unattributed`, with a null root), oldest first. */
  changes(
    root: string | null,
    file: Pick<ChangedFile, 'path' | 'imported'>,
    limit?: number,
    narrowing?: Part,
  ): Change[];
  snapshot(key: EvidenceKey): Snapshot;
  /** The first or last bytes of a path that the session or its descendants recorded. */
  show(session: string, paths: readonly string[], side: SideName): Uint8Array;
}

interface Netted {
  changed: FilesChanged;
  groups: GroupTotals;
  /** By path, git's own work included. */
  lastReceipts: Map<string, Receipt>;
}

export function filesApi({ ledger }: Context, measure: Measure): FilesApi {
  const changedSince = new ChangedSince(ledger);
  const publicId = (session: number): string => describeSession(ledger, session).id;
  const version = (scope: Scope): string =>
    `${JSON.stringify(scope)} ${rootRevision(ledger, rootOf(ledger, scope.session))}`;

  function net(scope: Scope): Netted {
    const id = resolveSession(ledger, scope.session);
    const receipts = receiptsIn(ledger, scope);
    const live = Map.groupBy(
      receipts.filter((receipt) => !receipt.imported),
      (receipt) => receipt.path,
    );
    const files = ownTrails(receipts).map((trail) => {
      const file = netFile(scope, trail, measure);
      // A gap that the session's own git operation fills is nobody else's doing.
      const all = live.get(file.path) ?? [];
      if (all.some((receipt) => receipt.gitOperation !== null)) file.outside.between = runsOf(all).length > 1;
      return file;
    });
    const unknown = unknownChangesIn(ledger, scope);
    const { root } = describeSession(ledger, id);
    const groups = groupTotalsOf(files, unknown.length);
    const totals = leadingTotals(groups);
    return {
      changed: { root, totals, files, gitOperations: gitOperationsOf(receipts), unknown },
      groups,
      lastReceipts: new Map(receipts.map((receipt) => [receipt.path, receipt])),
    };
  }
  const netted = new Recent<Netted>(8);
  const nettedOf = (scope: Scope): Netted => netted.get(version(scope), () => net(scope));

  const scopeOf = (session: string, narrowing?: Part): Scope => ({
    session: publicId(resolveSession(ledger, session)),
    ...narrowing,
  });

  function page(scope: Scope, limit?: number, group?: FileGroup): FilesChanged {
    const { changed } = nettedOf(scope);
    const listed = group ? filesIn(group, changed.files) : changed.files;
    return { ...changed, files: upToDate(scope, listed.slice(0, limit)) };
  }

  /** Only the files on a page are compared with the disk. */
  function upToDate(scope: Scope, files: ChangedFile[]): ChangedFile[] {
    const { lastReceipts } = nettedOf(scope);
    const hasChanged = changedSince.test();
    const reverted = revertTimes(ledger, rootOf(ledger, scope.session));
    return files.map((file) => {
      const last = lastReceipts.get(file.path);
      if (!last || file.imported) return file;
      // What came after a turn is most often the next turn.
      const since = scope.turn === undefined && hasChanged(last);
      const revertedAt = reverted.get(file.path) ?? '';
      return {
        ...file,
        outside: { ...file.outside, since },
        revertedAt: revertedAt > last.time ? revertedAt : null,
      };
    });
  }

  const totalled = new Recent<GroupTotals>(5000);
  function summaryOf(id: number): RootSummary {
    const session = describeSession(ledger, id);
    const scope = { session: session.id };
    const origin = session.forkedFrom && describeSession(ledger, resolveSession(ledger, session.forkedFrom));
    const groups = totalled.get(version(scope), () => nettedOf(scope).groups);
    return {
      session,
      totals: leadingTotals(groups),
      unreviewed: groups.live.unreviewed,
      forkOf: origin ? origin.title : null,
    };
  }

  return {
    roots: (filter) =>
      ledger.read(() => {
        const ids = rootIds(ledger, { ...filter, limit: filter.limit + 1 });
        return { roots: ids.slice(0, filter.limit).map(summaryOf), more: ids.length > filter.limit };
      }),

    summary: (session) => ledger.read(() => summaryOf(resolveSession(ledger, session))),

    files: (session, limit) => ledger.read(() => page({ session: publicId(rootOf(ledger, session)) }, limit)),

    filesWithin: (session, limit, narrowing) => ledger.read(() => page(scopeOf(session, narrowing), limit)),

    filesInGroup: (session, group, limit, narrowing) =>
      ledger.read(() => {
        const scope = scopeOf(session, narrowing);
        return { ...page(scope, limit, group), totals: nettedOf(scope).groups };
      }),

    folderContents: (session, group, level, limit, narrowing) =>
      ledger.read(() => {
        const scope = scopeOf(session, narrowing);
        const { folders, files } = contentsAt(level, filesIn(group, nettedOf(scope).changed.files));
        return {
          folders: folders.slice(0, limit),
          files: upToDate(scope, files.slice(0, Math.max(limit - folders.length, 0))),
          total: folders.length + files.length,
        };
      }),

    selectedFiles: ({ session, paths, imported, ...narrowing }, limit) =>
      ledger.read(() => {
        const { changed, groups } = nettedOf(scopeOf(session, narrowing));
        const all = filesIn((imported ?? groups.live.files === 0) ? 'imported' : 'live', changed.files);
        const files = paths ? paths.flat().flatMap((folder) => filesUnder(folder, all)) : all;
        return { files: files.slice(0, limit), totals: totalsOf(files, paths ? 0 : changed.unknown.length) };
      }),

    gitOperationFiles: (name, call, limit) =>
      ledger.read(() => {
        const scope = scopeOf(name);
        const receipts = receiptsIn(ledger, scope).filter(
          (each) => each.call === call && each.gitOperation !== null,
        );
        // Recorded sides only: the call's own edits between two operations are not this group's to take out.
        return fileTrails(receipts)
          .sort(byPath)
          .slice(0, limit)
          .map((trail) => netFile(scope, trail, measure, false));
      }),

    unattributed: (folders, limit) =>
      ledger.read(() => {
        const files = ownTrails(unattributedReceipts(ledger, folders)).map((trail) =>
          netFile({ session: null }, trail, measure, false),
        );
        return {
          root: null,
          totals: totalsOf(files, 0),
          files: files.slice(0, limit),
          gitOperations: [],
          unknown: [],
        };
      }),

    changes: (session, { path, imported }, limit, narrowing) =>
      ledger.read(() => {
        const receipts =
          session === null
            ? unattributedReceipts(ledger, [path]).filter((receipt) => receipt.path === path)
            : (trailIn(ledger, { session, ...narrowing }, path, imported)?.receipts ?? []);
        return receipts.slice(0, limit).map((receipt) => changeOf(session, receipt, measure));
      }),

    snapshot: (key) => ledger.read(() => snapshotOf(ledger, key)),

    show: (session, paths, side) => ledger.read(() => outermostBytes(ledger, session, paths, side)),
  };
}
