import * as vscode from 'vscode';
import { isDeepStrictEqual } from 'node:util';
import type { Draft } from './draft';

const STATE_KEY = 'drafts';

/** This workspace's drafts. They outlast a reload. */
export class Drafts {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private drafts: readonly Draft[];

  constructor(private readonly state: vscode.Memento) {
    this.drafts = state.get<Draft[]>(STATE_KEY, []);
  }

  get all(): readonly Draft[] {
    return this.drafts;
  }

  in(uri: vscode.Uri): Draft[] {
    const wanted = uri.toString();
    return this.drafts.filter((draft) => draft.uri === wanted);
  }

  add(draft: Draft): void {
    this.keep([...this.drafts, draft]);
  }

  /** Does nothing if the draft has gone meanwhile. */
  update(id: string, change: Partial<Draft>): void {
    this.keep(this.drafts.map((draft) => (draft.id === id ? { ...draft, ...change } : draft)));
  }

  remove(isMeant: (draft: Draft) => boolean): void {
    this.keep(this.drafts.filter((draft) => !isMeant(draft)));
  }

  dispose(): void {
    this.changed.dispose();
  }

  private keep(drafts: Draft[]): void {
    if (isDeepStrictEqual(drafts, this.drafts)) return;
    this.drafts = drafts;
    void this.state.update(STATE_KEY, drafts.length > 0 ? drafts : undefined);
    this.changed.fire();
  }
}
