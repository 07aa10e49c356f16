import type { Command } from 'commander';
import { shellMarkersIn } from '../agents/shell-markers';
import { agentOf } from '../changes/wording';
import { Refusal } from '../model/refusal';
import type { SessionRecord } from '../model/session';
import { commandsAround } from '../recorder/spawning-session';
import type { Api } from '../service/api';
import { currentFolder, thisMachine, withService } from './machine';
import { printJson, printTable, warn } from './output';

export const SESSION_HELP = "our id, a unique prefix of it, the agent's own id, last, or self";

/**
 * `last` is the newest root with changes in this checkout, and `self` the root whose shell runs this command, unless an
 * agent gave a session that very id.
 */
export function sessionNamed(api: Api, name: string): string {
  if (name !== 'last' && name !== 'self') return name;
  const sessions = api.sessions();
  if (sessions.some(({ nativeId }) => nativeId === name)) return name;
  return name === 'last' ? api.lastRoot(currentFolder()) : ownRoot(sessions);
}

function ownRoot(sessions: readonly SessionRecord[]): string {
  const { store, env } = thisMachine();
  const reporter = commandsAround(store, env, new Date())[0]?.call.reporter;
  const own = sessions.find(
    ({ source, nativeId }) => source === reporter?.source && nativeId === reporter.session.id,
  );
  if (own) return own.root;
  throw new Refusal(
    shellMarkersIn(env, store).some(({ session }) => session)
      ? `"self" is not known: ${store.root} has no running command of this shell's session. The agent is not connected, or a sandbox bars the store.`
      : `"self" is not known: no agent runs this shell, or its agent does not tell it the session's id. Name the session instead.`,
  );
}

export function addSessionCommands(program: Command): void {
  program
    .command('sessions')
    .description('list every session that is not deleted, in all workspaces')
    .option('--json', 'print JSON')
    .action((options: { json?: true }) => withService((api) => printSessions(api.sessions(), options.json)));

  program
    .command('lineage')
    .description("list a session's root and the root's active descendants")
    .argument('<session>', SESSION_HELP)
    .option('--json', 'print JSON')
    .action((name: string, options: { json?: true }) =>
      withService((api) => {
        const session = sessionNamed(api, name);
        const sessions = api.lineage(session);
        const { id, archived } = api.session(session);
        if (archived) warn(`${id} is left out, because it or a session above it is archived.`);
        printSessions(sessions, options.json);
      }),
    );
}

function printSessions(sessions: SessionRecord[], json: true | undefined): void {
  if (json) printJson(sessions);
  else if (sessions.length === 0) warn('No sessions to show.');
  else printTable(treeRows(sessions));
}

function treeRows(sessions: SessionRecord[]): string[][] {
  const children = Map.groupBy(sessions, (session) => session.parent);
  const pending = (children.get(null) ?? []).map((session) => ({ session, depth: 0 })).reverse();
  const rows: string[][] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { session, depth } = next;
    rows.push([session.id, `${'  '.repeat(Math.min(depth, 20))}${session.title}`, describe(session)]);
    for (const child of (children.get(session.id) ?? []).toReversed())
      pending.push({ session: child, depth: depth + 1 });
  }
  return rows;
}

function describe(session: SessionRecord): string {
  return [
    session.edge === 'task_spawn' ? 'subagent' : agentOf(session),
    session.edge === 'session_spawn' && 'spawned',
    session.fork && (session.forkedFrom ? `fork of ${session.forkedFrom}` : 'fork'),
    session.legacyParent && `started by ${session.legacyParent}`,
    session.mode !== 'full' && (session.epochStart ? `partial since ${session.epochStart}` : session.mode),
    session.state,
    session.branch && `on ${session.branch}`,
    session.archived && 'archived',
    session.pinned && session.parent === null && 'pinned',
  ]
    .filter(Boolean)
    .join(' · ');
}
