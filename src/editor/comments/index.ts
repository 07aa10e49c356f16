import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { counted } from '../plain-text';
import { Drafts } from './drafts';
import { Gutter } from './gutter';
import { registerResume } from './resume';
import { Sender } from './send';
import { AgentTerminals } from './terminals';
import { Threads } from './threads';
import { keepUpDrafts } from './upkeep';
import { registerWriting } from './writing';

export interface Comments {
  controller: vscode.CommentController;
  drafts: Drafts;
  threads: Threads;
  gutter: Gutter;
  status: vscode.StatusBarItem;
}

/** Comments for agents, Send to Agent, and Resume Session. */
export function register(host: Host, ledger: LiveLedger): Comments {
  const controller = vscode.comments.createCommentController('agentLineage', 'Agent Lineage');
  controller.options = { prompt: 'Comment for the agent', placeHolder: 'What should the agent do here?' };
  const drafts = new Drafts(host.context.workspaceState);
  const threads = new Threads(controller, drafts);
  const gutter = new Gutter(host, ledger, drafts, controller);
  const terminals = new AgentTerminals(host);
  const sender = new Sender(host, ledger, drafts, terminals);
  const status = vscode.window.createStatusBarItem('drafts', vscode.StatusBarAlignment.Left);
  status.name = 'Agent Lineage: Comments to Send';
  status.command = 'agentLineage.sendToAgent';

  function draw(): void {
    threads.draw();
    showCount(status, drafts.all.length);
    host.setContext('hasDrafts', drafts.all.length > 0);
  }

  host.own(controller, drafts, status, drafts.onDidChange(draw));
  host.command('sendToAgent', () => sender.sendAll());
  registerWriting(host, ledger, { drafts, threads, gutter });
  registerResume(host, ledger, terminals);
  keepUpDrafts(host, ledger, drafts);
  draw();
  return { controller, drafts, threads, gutter, status };
}

/** The item is hidden and empty while there are no drafts. */
function showCount(status: vscode.StatusBarItem, count: number): void {
  const action = `Send ${counted(count, 'comment')}`;
  status.text = count > 0 ? `$(comment-discussion) ${action}` : '';
  status.tooltip = 'Send to Agent';
  status.accessibilityInformation = { label: `${action} to the agent` };
  if (count > 0) status.show();
  else status.hide();
}
