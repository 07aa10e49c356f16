import * as vscode from 'vscode';
import { createHash } from 'node:crypto';
import { UNKNOWN_REASONS } from '../../changes/wording';
import { ABSENT, type FileState } from '../../model/file-state';
import { messageOf, Refusal } from '../../model/refusal';
import type { LiveLedger } from '../live/live-ledger';
import { inert } from '../plain-text';
import { fromEvidenceUri, fromPendingUri } from './uri';

type Contents = { kind: 'bytes'; bytes: Uint8Array } | { kind: 'gone'; why: string };

/** A recorded side that is open in the editor, and whose bytes the ledger no longer has. */
export interface LostEvidence {
  uri: vscode.Uri;
  why: string;
}

/**
 * Serves recorded bytes and the left sides of pending diffs, undecoded. An absent side is an empty file; an unknown one
 * is an error that says why.
 */
export class EvidenceFileSystem implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  /**
   * What was last served for each URI. The editor rereads a file only if its mtime has moved, so a new digest gets a
   * new mtime.
   */
  private readonly served = new Map<string, { digest: string; mtime: number }>();

  constructor(
    private readonly ledger: LiveLedger,
    private readonly onLoad: (uri: vscode.Uri) => void,
  ) {}

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const bytes = await this.readFile(uri);
    return { type: vscode.FileType.File, size: bytes.length, ctime: 0, mtime: this.timeOf(uri, bytes) };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const contents = await this.contentsOf(uri);
    if (contents.kind === 'gone') throw vscode.FileSystemError.Unavailable(inert(contents.why));
    this.onLoad(uri);
    return contents.bytes;
  }

  /** Makes the editor reload the open evidence that has changed, and returns the evidence that is gone. */
  async reread(open: readonly vscode.Uri[]): Promise<LostEvidence[]> {
    const lost: LostEvidence[] = [];
    for (const uri of open) {
      const contents = await this.contentsOf(uri);
      const shown = this.served.get(uri.toString())?.mtime;
      if (contents.kind === 'gone') {
        // Evidence that was never served is not reported, because its tab already shows the reason.
        if (this.served.delete(uri.toString())) lost.push({ uri, why: contents.why });
      } else if (this.timeOf(uri, contents.bytes) !== shown) {
        this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      }
    }
    return lost;
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  readonly createDirectory = refuseWrite;
  readonly writeFile = refuseWrite;
  readonly delete = refuseWrite;
  readonly rename = refuseWrite;

  dispose(): void {
    this.changed.dispose();
  }

  private async contentsOf(uri: vscode.Uri): Promise<Contents> {
    // After a reload, a restored tab can ask before the ledger's thread knows the open folders.
    if (this.ledger.state.kind === 'opening') await this.ledger.sync();
    const reading = this.stateOf(uri);
    if (!reading) throw vscode.FileSystemError.FileNotFound(uri);
    try {
      const state = await reading;
      if (state.kind === 'unknown') {
        return { kind: 'gone', why: `The contents are unknown: ${UNKNOWN_REASONS[state.reason]}.` };
      }
      return state.kind === 'absent' ? { kind: 'bytes', bytes: new Uint8Array() } : state;
    } catch (error) {
      if (error instanceof Refusal) return { kind: 'gone', why: error.message };
      throw vscode.FileSystemError.Unavailable(inert(messageOf(error)));
    }
  }

  private stateOf(uri: vscode.Uri): Promise<FileState<Uint8Array>> | undefined {
    const [evidence, pending] = [fromEvidenceUri(uri), fromPendingUri(uri)];
    if (evidence) return this.ledger.api.fileState(evidence.key);
    if (pending?.side === 'nothing') return Promise.resolve(ABSENT);
    return pending && this.ledger.api.pendingBase(pending.key);
  }

  private timeOf(uri: vscode.Uri, bytes: Uint8Array): number {
    const digest = createHash('sha256').update(bytes).digest('hex');
    const known = this.served.get(uri.toString());
    if (known?.digest === digest) return known.mtime;
    const mtime = Math.max(Date.now(), (known?.mtime ?? 0) + 1);
    this.served.set(uri.toString(), { digest, mtime });
    return mtime;
  }
}

function refuseWrite(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
