/** Registers commands that act on a session or a selection, and asks for the session if the command was given none. */
import type { Selection } from '../../model/scope';
import type { SessionRecord } from '../../model/session';
import { pickOne } from '../ask';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform } from '../notify';
import { dotted, inert, oneLine } from '../plain-text';
import { listedRootsOf } from '../tree/filter';
import type { Row } from '../tree/row';
import { shortTime } from '../wording';
import { Workspace } from '../workspace';
import { kindOf } from './appearance';

interface Choice {
  question: string;
  /** Which of the sessions that the views list the picker offers. By default, all. */
  fits?: (session: SessionRecord) => boolean;
  /** Archived sessions are offered even while the views hide them. */
  withArchived?: true;
}

type SessionCommand = (
  name: string,
  choice: Choice,
  run: (session: SessionRecord, argument: unknown) => unknown,
) => void;

type SelectionCommand = (
  name: string,
  question: string,
  run: (selection: Selection, title: string, argument: unknown) => unknown,
) => void;

/** Registers commands that take a session. */
export function sessionCommands(host: Host, ledger: LiveLedger): SessionCommand {
  return (name, choice, run) =>
    host.command(name, async (target?: Row | string, argument?: unknown) => {
      const session = await chooseSession(host, ledger, target, choice);
      if (session) await run(session, argument);
    });
}

/** Registers commands that take a row's selection, or else a whole session. */
export function selectionCommands(host: Host, ledger: LiveLedger): SelectionCommand {
  return (name, question, run) =>
    host.command(name, async (target?: Row | string, argument?: unknown) => {
      if (typeof target === 'object' && target.selection)
        return run(target.selection, target.title ?? '', argument);
      const session = await chooseSession(host, ledger, target, { question });
      return session && run({ session: session.id }, session.title, argument);
    });
}

/** The session that the target names, by its id or as a row. Without a target, or among several, the user picks. */
async function chooseSession(
  host: Host,
  { api }: LiveLedger,
  target: Row | string | undefined,
  choice: Choice,
): Promise<SessionRecord | undefined> {
  if (typeof target === 'string') return api.session(target);
  if (!target?.origins) {
    const filter = listedRootsOf(host, await Workspace.current());
    const listed = await api.sessions(choice.withArchived ? { ...filter, includeArchived: true } : filter);
    return pick(listed.filter(choice.fits ?? Boolean), choice);
  }
  const sessions = await Promise.all(target.origins.map(({ id }) => api.session(id)));
  return sessions.length === 1 ? sessions[0] : pick(sessions, choice);
}

async function pick(sessions: SessionRecord[], { question }: Choice): Promise<SessionRecord | undefined> {
  if (sessions.length === 0) {
    inform('There is no session here that this applies to.');
    return undefined;
  }
  const now = new Date();
  const items = sessions.map((session) => ({ session, ...sessionItem(session, now) }));
  return (await pickOne(items, { placeHolder: question, matchOnDescription: true }))?.session;
}

/** A session as a row of a picker. */
export function sessionItem(session: SessionRecord, now: Date): { label: string; description: string } {
  const { title, archived, lastActivity, cwd } = session;
  return {
    label: inert(oneLine(title)),
    description: inert(dotted(kindOf(session), archived && 'archived', shortTime(lastActivity, now), cwd)),
  };
}
