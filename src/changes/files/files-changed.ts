/** The Files Changed list of a scope. It is computed once for each revision of the root, and then read page by page. */
import { revertTimes } from '../../ledger/contents/revert-copies';
import { Ledger } from '../../ledger/database/ledger';
import { readSessionRecord, resolveSession, rootRevision } from '../../ledger/query/sessions';
import type { ChangedFile, FilesChanged, Totals } from '../../model/changed-file';
import type { Receipt } from '../../model/receipt';
import type { Scope, Selection } from '../../model/scope';
import type { SessionRecord } from '../../model/session';
import type { DiffCache } from '../lines/diff-cache';
import { stretchesOf } from '../lines/stretches';
import { RecentCache } from '../recent-cache';
import { receiptsIn, rootOf, unknownChangesIn } from '../scope';
import { ownTrails } from '../trails';
import { ChangedSince } from './changed-since';
import { contentsAt, filesUnder, type FolderContents, type Level } from './folder-tree';
import {
  type FileGroup,
  filesIn,
  type GroupedFiles,
  type GroupTotals,
  groupTotalsOf,
  displayedTotals,
} from './live-and-imported';
import { gitOperationsOf, netFile, totalsOf } from './net';

export interface RootSummary {
  session: SessionRecord;
  totals: Totals;
  /** How many of the files that were recorded live wait for a review. */
  unreviewed: number;
  /** The title of the session it was forked from, if we know that session. */
  forkOf: string | null;
}

interface CachedList {
  changed: FilesChanged;
  groups: GroupTotals;
  /** The last receipt of each path, counting those of git operations. */
  lastReceipts: Map<string, Receipt>;
}

/**
 * Call the methods within `ledger.read`. Scopes are cache keys, so each must name its session by its full public id.
 */
export class FilesChangedReader {
  private readonly cachedLists = new RecentCache<CachedList>(8);
  private readonly cachedTotals = new RecentCache<GroupTotals>(5000);
  private readonly changedSince: ChangedSince;

  constructor(
    private readonly ledger: Ledger,
    private readonly diffs: DiffCache,
  ) {
    this.changedSince = new ChangedSince(ledger);
  }

  summary(id: number): RootSummary {
    const { ledger } = this;
    const session = readSessionRecord(ledger, id);
    const scope = { session: session.id };
    const forked =
      session.forkedFrom && readSessionRecord(ledger, resolveSession(ledger, session.forkedFrom));
    const groups = this.cachedTotals.get(this.cacheKey(scope), () => this.listOf(scope).groups);
    return {
      session,
      totals: displayedTotals(groups),
      unreviewed: groups.live.unreviewed,
      forkOf: forked ? forked.title : null,
    };
  }

  page(scope: Scope, limit?: number): FilesChanged {
    const { changed } = this.listOf(scope);
    return { ...changed, files: this.withCurrentStatus(scope, changed.files.slice(0, limit)) };
  }

  pageOfGroup(scope: Scope, group: FileGroup, limit?: number): GroupedFiles {
    const { changed, groups } = this.listOf(scope);
    const files = this.withCurrentStatus(scope, filesIn(group, changed.files).slice(0, limit));
    return { ...changed, files, totals: groups };
  }

  pageOfFolder(
    scope: Scope,
    group: FileGroup,
    level: Level,
    limit: number,
  ): FolderContents & { total: number } {
    const { folders, files } = contentsAt(level, filesIn(group, this.listOf(scope).changed.files));
    return {
      folders: folders.slice(0, limit),
      files: this.withCurrentStatus(scope, files.slice(0, Math.max(limit - folders.length, 0))),
      total: folders.length + files.length,
    };
  }

  selected(
    { paths, imported, ...scope }: Omit<Selection, 'receipt'>,
    limit: number,
  ): Pick<FilesChanged, 'files' | 'totals'> {
    const { changed, groups } = this.listOf(scope);
    const all = filesIn((imported ?? groups.live.files === 0) ? 'imported' : 'live', changed.files);
    const files = paths ? paths.flat().flatMap((folder) => filesUnder(folder, all)) : all;
    return { files: files.slice(0, limit), totals: totalsOf(files, paths ? 0 : changed.unknown.length) };
  }

  private cacheKey(scope: Scope): string {
    return `${JSON.stringify(scope)} ${rootRevision(this.ledger, rootOf(this.ledger, scope.session))}`;
  }

  private listOf(scope: Scope): CachedList {
    return this.cachedLists.get(this.cacheKey(scope), () => this.computeList(scope));
  }

  private computeList(scope: Scope): CachedList {
    const { ledger } = this;
    const receipts = receiptsIn(ledger, scope);
    const live = Map.groupBy(
      receipts.filter((receipt) => !receipt.imported),
      (receipt) => receipt.path,
    );
    const files = ownTrails(receipts).map((trail) => {
      const file = netFile(scope, trail, this.diffs);
      // A change between two receipts is not somebody else's if the session's own git operation made it.
      const all = live.get(file.path) ?? [];
      if (all.some((receipt) => receipt.gitOperation !== null))
        file.outside.between = stretchesOf(all).length > 1;
      return file;
    });
    const unknown = unknownChangesIn(ledger, scope);
    const { root } = readSessionRecord(ledger, resolveSession(ledger, scope.session));
    const groups = groupTotalsOf(files, unknown.length);
    const totals = displayedTotals(groups);
    return {
      changed: { root, totals, files, gitOperations: gitOperationsOf(receipts), unknown },
      groups,
      lastReceipts: new Map(receipts.map((receipt) => [receipt.path, receipt])),
    };
  }

  /** Adds what the cache cannot know: whether each file has changed on disk or been reverted since. */
  private withCurrentStatus(scope: Scope, files: ChangedFile[]): ChangedFile[] {
    const { lastReceipts } = this.listOf(scope);
    const hasChanged = this.changedSince.test();
    const reverted = revertTimes(this.ledger, rootOf(this.ledger, scope.session));
    return files.map((file) => {
      const last = lastReceipts.get(file.path);
      if (!last || file.imported) return file;
      // In a turn's list no file is flagged as changed since, because most often the next turn changed it.
      const since = scope.turn === undefined && hasChanged(last);
      const revertedAt = reverted.get(file.path) ?? '';
      return {
        ...file,
        outside: { ...file.outside, since },
        revertedAt: revertedAt > last.time ? revertedAt : null,
      };
    });
  }
}
