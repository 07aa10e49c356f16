/** What running calls may have written. A call's changes are recorded only when it ends. */
import { hash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { tickAt } from '../../capture/folders/disk-file';
import { latestReceiptAt } from '../../ledger/query/path-receipts';
import { changedMode } from '../../model/file-state';
import type { OpenCall } from '../../model/open-call';
import { isInside } from '../../model/paths';
import type { SessionRecord } from '../../model/session';
import { foldersOf } from '../../recorder/events/call-events';
import { isAbandoned } from '../../recorder/expire-calls';
import { clockLead } from '../../store/clock';
import { listEntries } from '../../store/inbox';
import { listOpenCalls, readOpenCalls } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import type { Look } from '../fate/look';

const isEditOf = ({ watch }: OpenCall, path: string): boolean =>
  watch?.kind === 'paths' && watch.files.some((file) => file.path === path);

const isCallOf = ({ reporter }: OpenCall, { source, nativeId }: SessionRecord): boolean =>
  reporter.source === source && reporter.session.id === nativeId;

export class OpenWork {
  private readonly calls: OpenCall[];
  private readonly readAt = Date.now();
  private readonly clockLead: number;

  /** Make this before the inbox is drained, so that a call that ends meanwhile is either here or in the ledger. */
  constructor(private readonly store: Store) {
    this.clockLead = clockLead(store);
    const now = new Date(this.readAt + this.clockLead);
    this.calls = readOpenCalls(store).filter((call) => !isAbandoned(call, now));
  }

  /** The file differs from the record, and was written while a call that could have done so was open. */
  isUnsettled(look: Look, top: string, path: string): boolean {
    const changedAt = lastChangeAt(path);
    // A call may also have begun since we read the open ones.
    const isDuringNewCall = (): boolean =>
      changedAt >= this.readAt - tickAt(changedAt) &&
      listOpenCalls(this.store).length + listEntries(this.store).length > 0;
    return (
      (this.calls.some((call) => this.mayHaveWritten(call, top, path, changedAt)) || isDuringNewCall()) &&
      differsFromRecord(look, path)
    );
  }

  /** Those of the paths that the session's own running calls may have written. */
  unsettledBy(session: SessionRecord, look: Look, top: string, paths: string[]): string[] {
    const calls = this.calls.filter((call) => isCallOf(call, session));
    return paths.filter(
      (path) =>
        calls.some((call) => this.mayHaveWritten(call, top, path, lastChangeAt(path))) &&
        differsFromRecord(look, path),
    );
  }

  isBeingEdited(path: string): boolean {
    return this.calls.some((call) => isEditOf(call, path));
  }

  mayBeWrittenByOthers(session: SessionRecord, top: string, path: string): boolean {
    return this.calls.some(
      (call) => !isCallOf(call, session) && this.mayHaveWritten(call, top, path, lastChangeAt(path)),
    );
  }

  private mayHaveWritten(call: OpenCall, top: string, path: string, changedAt: number): boolean {
    if (changedAt < Date.parse(call.since) - this.clockLead - tickAt(changedAt)) return false;
    if (call.watch?.kind === 'paths') return isEditOf(call, path);
    return (call.background ?? foldersOf(call) ?? []).some(
      (folder) => isInside(folder, top) || isInside(top, folder),
    );
  }
}

/** For a file that is gone, its folder tells when that can have happened at the latest. */
function lastChangeAt(path: string): number {
  try {
    return lstatSync(path).ctimeMs;
  } catch {
    return dirname(path) === path ? Infinity : lastChangeAt(dirname(path));
  }
}

function differsFromRecord(look: Look, path: string): boolean {
  const [recorded, now] = [latestReceiptAt(look.ledger, path)?.after, look.disk.read(path)];
  if (recorded?.kind !== 'bytes' || now.kind !== 'bytes')
    return recorded?.kind !== 'absent' || now.kind !== 'absent';
  return recorded.hash !== hash('sha256', now.bytes) || changedMode(recorded.mode, now.mode) !== undefined;
}
