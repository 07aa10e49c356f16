import * as vscode from 'vscode';
import { stat } from 'node:fs/promises';
import { messageOf } from '../../model/refusal';
import type { Api } from '../../service/api';
import { logFailure, reportFailure } from '../notify';
import type { Remote, ServiceThread } from '../thread/service-thread';

export type LedgerState =
  | { kind: 'opening' }
  | { kind: 'ready'; revision: number; failure: string | undefined }
  | { kind: 'failed'; reason: string };

/** The service, and one event that tells views and open snapshots to read it again. */
export class LiveLedger {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly api: Remote<Omit<Api, 'sync' | 'close'>>;

  private current: LedgerState = { kind: 'opening' };
  private latest: Promise<void> = Promise.resolve();
  private queued = false;
  private disposed = false;
  private stuck = false;
  /** The inode of the ledger that the thread has open. */
  private openFile: bigint | undefined;

  constructor(
    private readonly thread: ServiceThread<Api>,
    private readonly file: string,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.api = thread.remote;
  }

  get state(): LedgerState {
    return this.current;
  }

  /** The last sync met trouble and recorded nothing. */
  get isStuck(): boolean {
    return this.stuck;
  }

  /** Takes in all that arrived before this call. Callers who come during a sync share the next one. */
  sync(): Promise<void> {
    if (this.queued) return this.latest;
    this.queued = true;
    return (this.latest = this.latest.then(() => {
      this.queued = false;
      return this.syncOnce();
    }));
  }

  /** Has everything read again, whether or not the ledger changed. */
  announce(): void {
    this.changed.fire();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.changed.dispose();
    await this.thread.stop();
  }

  private async syncOnce(): Promise<void> {
    const previous = this.current;
    // A thread that still holds a deleted ledger would drain the inbox into it.
    if (this.openFile !== undefined && this.openFile !== (await inodeOf(this.file)))
      await this.thread.restart();
    // Revisions can be compared only within the life of one thread.
    const seen = previous.kind === 'ready' && this.thread.isRunning ? previous.revision : undefined;
    try {
      const { revision, warnings, failure } = await this.thread.remote.sync();
      if (seen === undefined) this.openFile = await inodeOf(this.file);
      this.stuck = warnings.length > 0 && revision === seen;
      for (const warning of warnings) this.log.warn(warning);
      const isSameFailure = previous.kind === 'ready' && previous.failure === failure;
      if (revision !== seen || !isSameFailure) this.enter({ kind: 'ready', revision, failure });
    } catch (error) {
      this.stuck = true;
      const reason = messageOf(error);
      if (this.disposed || (previous.kind === 'failed' && previous.reason === reason)) return;
      // One notification for each outage, however often it is retried.
      if (previous.kind === 'failed') logFailure(this.log, error);
      else reportFailure(this.log, error);
      this.enter({ kind: 'failed', reason });
    }
  }

  private enter(state: LedgerState): void {
    this.current = state;
    this.announce();
  }
}

async function inodeOf(file: string): Promise<bigint | undefined> {
  return (await stat(file, { bigint: true }).catch(() => undefined))?.ino;
}
