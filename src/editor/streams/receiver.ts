import * as vscode from 'vscode';
import { messageOf } from '../../model/refusal';
import type { Host } from '../host';
import { reportFailure } from '../notify';
import { threadFor } from '../thread/roles';

const SECTION = 'agentLineage.httpReceiver';
const RETRY_MS = 2000;

export type ReceiverState =
  | { kind: 'off' }
  | { kind: 'listening'; url: string }
  | { kind: 'waiting'; port: number }
  | { kind: 'failed'; reason: string };

/**
 * Runs the HTTP receiver while the setting is on. Every window tries to listen, and the one that gets the port serves.
 */
export class HttpReceiver {
  state: ReceiverState = { kind: 'off' };
  private readonly thread;
  private latestCheck = Promise.resolve();
  private retry: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(private readonly host: Host) {
    this.thread = threadFor(host, 'receiver');
    host.own(
      this,
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(SECTION)) this.applySettings();
      }),
    );
    this.applySettings();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    clearTimeout(this.retry);
    await this.thread.stop();
  }

  private applySettings(): void {
    this.latestCheck = this.latestCheck.then(async () => {
      clearTimeout(this.retry);
      const state = await this.startOrStop().catch((error: unknown) => ({
        kind: 'failed' as const,
        reason: messageOf(error),
      }));
      if (this.disposed) return;
      if (JSON.stringify(state) !== JSON.stringify(this.state)) this.announce(state);
      this.state = state;
      // The check repeats while listening too, which restarts the thread if it has died.
      if (state.kind !== 'off') this.retry = setTimeout(() => this.applySettings(), RETRY_MS);
    });
  }

  private async startOrStop(): Promise<ReceiverState> {
    const settings = vscode.workspace.getConfiguration(SECTION);
    const port = settings.get<number>('port');
    if (settings.get('enabled') === true && port !== undefined) {
      const url = await this.thread.remote.ensure(port);
      return url === null ? { kind: 'waiting', port } : { kind: 'listening', url };
    }
    if (this.thread.isRunning) await this.thread.remote.close();
    await this.thread.restart();
    return { kind: 'off' };
  }

  private announce(state: ReceiverState): void {
    const { log } = this.host;
    if (state.kind === 'failed') reportFailure(log, state.reason);
    else if (state.kind === 'listening') log.info(`The HTTP receiver listens at ${state.url}`);
    else if (state.kind === 'off') log.info('The HTTP receiver is off.');
    else
      log.info(`Another window or program has port ${state.port}. This window takes over when it is free.`);
  }
}
