/** Shows each draft as a comment thread with one comment. */
import * as vscode from 'vscode';
import type { Draft } from './draft';
import type { Drafts } from './drafts';

const YOU = { name: 'You' };

export class Threads {
  private readonly shown = new Map<string, { thread: vscode.CommentThread; draft: Draft }>();

  constructor(
    private readonly controller: vscode.CommentController,
    private readonly drafts: Drafts,
  ) {}

  /** Brings the threads in line with the drafts. */
  draw(): void {
    const current = new Map(this.drafts.all.map((draft) => [draft.id, draft]));
    for (const [id, { thread, draft }] of this.shown) {
      if (current.get(id)?.uri === draft.uri) continue;
      thread.dispose();
      this.shown.delete(id);
    }
    for (const draft of current.values()) {
      const before = this.shown.get(draft.id);
      const thread = before?.thread ?? this.create(draft);
      this.shown.set(draft.id, { thread, draft });
      if (!thread.range || !hasLines(thread.range, draft)) thread.range = rangeOf(draft);
      if (before?.draft.text !== draft.text || !before.draft.handedOver !== !draft.handedOver)
        this.setMode(draft.id, vscode.CommentMode.Preview);
    }
  }

  threadOf(id: string): vscode.CommentThread | undefined {
    return this.shown.get(id)?.thread;
  }

  /** The draft behind what a thread's or a comment's menu passes to a command. */
  draftOf(target: unknown): Draft | undefined {
    return [...this.shown.values()].find(({ thread }) => thread === target || thread.comments[0] === target)
      ?.draft;
  }

  edit(id: string): void {
    this.setMode(id, vscode.CommentMode.Editing);
  }

  /** The thread is made anew, because one that was edited takes the keyboard whenever it changes. */
  endEditing(id: string): void {
    this.threadOf(id)?.dispose();
    this.shown.delete(id);
    this.draw();
  }

  private setMode(id: string, mode: vscode.CommentMode): void {
    const { thread, draft } = this.shown.get(id) ?? {};
    if (!thread || !draft) return;
    if (mode === vscode.CommentMode.Editing)
      thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    const label = draft.handedOver ? 'Not received yet' : 'Draft';
    // A string is shown as it is, and never as Markdown.
    thread.comments = [{ body: draft.text, author: YOU, label, mode }];
  }

  private create(draft: Draft): vscode.CommentThread {
    const thread = this.controller.createCommentThread(vscode.Uri.parse(draft.uri), rangeOf(draft), []);
    thread.label = 'Comment for the agent';
    thread.contextValue = 'draft';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}

const rangeOf = ({ first, last }: Draft): vscode.Range =>
  new vscode.Range(first.line, 0, last.line, last.text.length);

const hasLines = ({ start, end }: vscode.Range, { first, last }: Draft): boolean =>
  start.line === first.line && end.line === last.line;
