/** What a session's rows have in common in both views. */
import * as vscode from 'vscode';
import type { SessionRecord } from '../../model/session';
import { dotted } from '../plain-text';
import { contextOf } from '../tree/row';
import { agentOf } from '../wording';

export const sessionKey = (id: string): string => `session:${id}`;

export const RUNNING_ICON = new vscode.ThemeIcon('pulse', new vscode.ThemeColor('charts.green'));

export function sessionIcon({ archived, edge, fork }: SessionRecord): string {
  if (archived) return 'archive';
  if (edge !== null) return edge === 'task_spawn' ? 'hubot' : 'terminal';
  return fork ? 'repo-forked' : 'comment-discussion';
}

export function sessionContext({ archived, parent, pinned }: SessionRecord): string {
  return contextOf(
    'session',
    archived ? 'archived' : 'active',
    parent === null && (pinned ? 'pinned' : 'pinnable'),
  );
}

/** `Claude Code`, `subagent` or `spawned · Codex`. */
export function kindOf(session: SessionRecord): string {
  if (session.edge === 'task_spawn') return 'subagent';
  return dotted(session.edge === 'session_spawn' && 'spawned', agentOf(session));
}
