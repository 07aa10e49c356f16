import { readContent } from '../ledger/contents';
import type { EvidenceKey, Receipt, RootFilter, SessionRecord, Side, SideName } from '../ledger/model';
import { reachReceipt, receiptsOf, unattributedReceipts, unknownChangesOf } from '../ledger/receipt-queries';
import { describeSession, resolveSession, rootIds, rootRevision } from '../ledger/session-queries';
import { sessionById } from '../ledger/sessions';
import { Refusal } from '../refusal';
import { countLines } from '../review/difference';
import type { Change, ChangedFile, FilesChanged, Totals } from '../review/model';
import { changeOf, fileTrails, netFiles, totalsOf, type CountLines } from '../review/net';
import { UNKNOWN_REASONS } from '../review/wording';
import type { Context } from './context';
import { Recent } from './recent';

export interface RootSummary {
  session: SessionRecord;
  totals: Totals;
  /** The title of the session it was forked from, if we know that one. */
  forkOf: string | null;
}

export type Snapshot = { kind: 'bytes'; bytes: Uint8Array } | Exclude<Side, { kind: 'bytes' }>;

/** A `session` is named by our id, a unique prefix of it, or the agent's own id. */
export interface FilesApi {
  /** Newest first. */
  roots(filter: RootFilter): { roots: RootSummary[]; more: boolean };
  /** Files Changed for the session's root. `limit` cuts `files`, not `totals`. */
  files(session: string, limit?: number): FilesChanged;
  /** Narrowed to the session and its descendants. Pass that session to `changes` too. */
  filesWithin(session: string, limit?: number): FilesChanged;
  unattributed(folders?: readonly string[], limit?: number): FilesChanged;
  /** The receipts behind a file of `files` (or of `unattributed`, with a null root), oldest first. */
  changes(root: string | null, file: Pick<ChangedFile, 'path' | 'imported'>, limit?: number): Change[];
  snapshot(key: EvidenceKey): Snapshot;
  /** The first or last bytes of a path that the session or its descendants recorded. */
  show(session: string, paths: readonly string[], side: SideName): Uint8Array;
}

export function filesApi({ ledger }: Context): FilesApi {
  const read = (hash: string): Buffer => readContent(ledger, hash);
  const counted = new Recent<ReturnType<CountLines>>(50_000);
  const count: CountLines = (before, after) =>
    counted.get(JSON.stringify([before, after]), () => {
      try {
        return countLines(before, after, read);
      } catch (error) {
        // One damaged content must not hide the other files. Opening it gives the reason.
        if (error instanceof Refusal) return { added: null, removed: null, remark: null };
        throw error;
      }
    });
  const rootOf = (session: string): number => sessionById(ledger, resolveSession(ledger, session)).root_id;
  const version = (session: number): string =>
    `${session} ${rootRevision(ledger, sessionById(ledger, session).root_id)}`;

  const netted = new Recent<FilesChanged>(8);
  const filesOf = (session: number): FilesChanged =>
    netted.get(version(session), () => {
      const { id, root } = describeSession(ledger, session);
      const files = netFiles(id, receiptsOf(ledger, session), count);
      const unknown = unknownChangesOf(ledger, session);
      return { root, totals: totalsOf(files, unknown.length), files, unknown };
    });
  const page = (all: FilesChanged, limit?: number): FilesChanged => ({
    ...all,
    files: all.files.slice(0, limit),
  });

  const totalled = new Recent<Totals>(5000);
  const summaryOf = (root: number): RootSummary => {
    const session = describeSession(ledger, root);
    const origin = session.forkedFrom && describeSession(ledger, resolveSession(ledger, session.forkedFrom));
    return {
      session,
      totals: totalled.get(version(root), () => filesOf(root).totals),
      forkOf: origin ? origin.title : null,
    };
  };

  const receiptsBehind = (root: string | null, path: string, imported: boolean): Receipt[] => {
    if (root === null) return unattributedReceipts(ledger, [path]).filter((receipt) => receipt.path === path);
    const session = resolveSession(ledger, root);
    const direct = receiptsOf(ledger, session, path);
    const all = direct.some(({ movedFrom }) => movedFrom !== null) ? receiptsOf(ledger, session) : direct;
    const trails = fileTrails(all.filter((receipt) => receipt.imported === imported));
    return trails.find((trail) => trail.path === path)?.receipts ?? [];
  };

  return {
    roots: (filter) =>
      ledger.read(() => {
        const ids = rootIds(ledger, { ...filter, limit: filter.limit + 1 });
        return { roots: ids.slice(0, filter.limit).map(summaryOf), more: ids.length > filter.limit };
      }),

    files: (session, limit) => ledger.read(() => page(filesOf(rootOf(session)), limit)),

    filesWithin: (session, limit) => ledger.read(() => page(filesOf(resolveSession(ledger, session)), limit)),

    unattributed: (folders, limit) =>
      ledger.read(() => {
        const files = netFiles(null, unattributedReceipts(ledger, folders), count);
        return { root: null, totals: totalsOf(files, 0), files: files.slice(0, limit), unknown: [] };
      }),

    changes: (root, { path, imported }, limit) =>
      ledger.read(() =>
        receiptsBehind(root, path, imported)
          .slice(0, limit)
          .map((receipt) => changeOf(root, receipt, count)),
      ),

    snapshot: (key) =>
      ledger.read(() => {
        const session = key.session === null ? null : resolveSession(ledger, key.session);
        const side = reachReceipt(ledger, session, key.receipt)[key.side];
        return side.kind === 'bytes' ? { kind: 'bytes', bytes: read(side.hash) } : side;
      }),

    show: (session, paths, name) =>
      ledger.read(() => {
        const id = resolveSession(ledger, session);
        const receipts =
          paths.map((path) => receiptsOf(ledger, id, path)).find((found) => found.length > 0) ?? [];
        // What was recorded live is kept apart from imported history, and is the better evidence.
        const live = receipts.filter((receipt) => !receipt.imported);
        const receipt = (live.length > 0 ? live : receipts).at(name === 'before' ? 0 : -1);
        if (!receipt)
          throw new Refusal(`Neither this session nor a descendant recorded a change of ${paths[0] ?? ''}.`);
        const side = receipt[name];
        if (side.kind === 'bytes') return read(side.hash);
        throw new Refusal(
          side.kind === 'absent'
            ? `${receipt.path} was absent ${name} this session's changes: there was no such file.`
            : `The contents of ${receipt.path} are unknown: ${UNKNOWN_REASONS[side.reason]}.`,
        );
      }),
  };
}
