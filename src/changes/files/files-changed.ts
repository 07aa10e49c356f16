/** The Files Changed list of a scope. It is netted once for each revision of its root, and then read page by page. */

import { revertTimes } from '../../ledger/contents/revert-copies';
import { Ledger } from '../../ledger/database/ledger';
import { describeSession, resolveSession, rootRevision } from '../../ledger/query/sessions';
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
  leadingTotals,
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

interface Netted {
  changed: FilesChanged;
  groups: GroupTotals;
  /** By path, git's own work included. */
  lastReceipts: Map<string, Receipt>;
}

/** Call its methods within a `ledger.read`. A scope names its session by our full id, which is the key of the caches. */
export class FilesChangedReader {
  private readonly netted = new RecentCache<Netted>(8);
  private readonly totalled = new RecentCache<GroupTotals>(5000);
  private readonly changedSince: ChangedSince;

  constructor(
    private readonly ledger: Ledger,
    private readonly diffs: DiffCache,
  ) {
    this.changedSince = new ChangedSince(ledger);
  }

  summary(id: number): RootSummary {
    const { ledger } = this;
    const session = describeSession(ledger, id);
    const scope = { session: session.id };
    const forked = session.forkedFrom && describeSession(ledger, resolveSession(ledger, session.forkedFrom));
    const groups = this.totalled.get(this.cacheKey(scope), () => this.nettedOf(scope).groups);
    return {
      session,
      totals: leadingTotals(groups),
      unreviewed: groups.live.unreviewed,
      forkOf: forked ? forked.title : null,
    };
  }

  page(scope: Scope, limit?: number): FilesChanged {
    const { changed } = this.nettedOf(scope);
    return { ...changed, files: this.upToDate(scope, changed.files.slice(0, limit)) };
  }

  pageOfGroup(scope: Scope, group: FileGroup, limit?: number): GroupedFiles {
    const { changed, groups } = this.nettedOf(scope);
    const files = this.upToDate(scope, filesIn(group, changed.files).slice(0, limit));
    return { ...changed, files, totals: groups };
  }

  pageOfFolder(
    scope: Scope,
    group: FileGroup,
    level: Level,
    limit: number,
  ): FolderContents & { total: number } {
    const { folders, files } = contentsAt(level, filesIn(group, this.nettedOf(scope).changed.files));
    return {
      folders: folders.slice(0, limit),
      files: this.upToDate(scope, files.slice(0, Math.max(limit - folders.length, 0))),
      total: folders.length + files.length,
    };
  }

  selected(
    { paths, imported, ...scope }: Omit<Selection, 'receipt'>,
    limit: number,
  ): Pick<FilesChanged, 'files' | 'totals'> {
    const { changed, groups } = this.nettedOf(scope);
    const all = filesIn((imported ?? groups.live.files === 0) ? 'imported' : 'live', changed.files);
    const files = paths ? paths.flat().flatMap((folder) => filesUnder(folder, all)) : all;
    return { files: files.slice(0, limit), totals: totalsOf(files, paths ? 0 : changed.unknown.length) };
  }

  private cacheKey(scope: Scope): string {
    return `${JSON.stringify(scope)} ${rootRevision(this.ledger, rootOf(this.ledger, scope.session))}`;
  }

  private nettedOf(scope: Scope): Netted {
    return this.netted.get(this.cacheKey(scope), () => this.net(scope));
  }

  private net(scope: Scope): Netted {
    const { ledger } = this;
    const receipts = receiptsIn(ledger, scope);
    const live = Map.groupBy(
      receipts.filter((receipt) => !receipt.imported),
      (receipt) => receipt.path,
    );
    const files = ownTrails(receipts).map((trail) => {
      const file = netFile(scope, trail, this.diffs);
      // A gap that the session's own git operation fills is nobody else's doing.
      const all = live.get(file.path) ?? [];
      if (all.some((receipt) => receipt.gitOperation !== null))
        file.outside.between = stretchesOf(all).length > 1;
      return file;
    });
    const unknown = unknownChangesIn(ledger, scope);
    const { root } = describeSession(ledger, resolveSession(ledger, scope.session));
    const groups = groupTotalsOf(files, unknown.length);
    const totals = leadingTotals(groups);
    return {
      changed: { root, totals, files, gitOperations: gitOperationsOf(receipts), unknown },
      groups,
      lastReceipts: new Map(receipts.map((receipt) => [receipt.path, receipt])),
    };
  }

  /** Adds what the cache cannot know: whether each file has changed on disk or been reverted since. */
  private upToDate(scope: Scope, files: ChangedFile[]): ChangedFile[] {
    const { lastReceipts } = this.nettedOf(scope);
    const hasChanged = this.changedSince.test();
    const reverted = revertTimes(this.ledger, rootOf(this.ledger, scope.session));
    return files.map((file) => {
      const last = lastReceipts.get(file.path);
      if (!last || file.imported) return file;
      // A turn's files are not flagged, because what changed them since is most often the next turn.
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
