import type { OpenCall } from '../../model/open-call';
import { readNote, writeNote } from '../../store/notes';
import { openCallsUnder, sessionPrefix } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import type { Report, Signal } from '../kit/signal';
import { SOURCES } from '../sources';
import { subagentTranscript } from './transcript';

export const SOURCE = SOURCES.gemini;

/** Our hook's command sets it. */
export const PID_VARIABLE = 'AGENT_LINEAGE_GEMINI_PID';

/** The session that a hook run is about. */
export interface Session {
  store: Store;
  id: string;
  cwd: string;
  transcript: string;
  pid?: number;
  turn?: string;
}

const prefixOf = ({ id }: Session): string => sessionPrefix({ source: SOURCE, session: { id } });

export const recall = (session: Session, name: string): unknown =>
  readNote(session.store, prefixOf(session) + name);

export function remember(session: Session, name: string, value: unknown): void {
  writeNote(session.store, prefixOf(session) + name, value);
}

/** Those of the root and of its subagents, oldest first. */
export const openCalls = (session: Session): OpenCall[] => openCallsUnder(session.store, prefixOf(session));

export const transcriptOf = ({ transcript, id }: Session, agent: string | undefined): string =>
  agent === undefined ? transcript : subagentTranscript(transcript, id, agent);

/** What the root says, or the subagent `agent`. */
export function report(
  { id, cwd, pid, turn }: Session,
  agent: string | undefined,
  signals: Signal[],
): Report {
  return {
    source: SOURCE,
    harness: { name: 'gemini-cli', version: 'unknown' },
    session: { id, cwd, project: cwd, agent: agent === undefined ? undefined : { id: agent } },
    turn,
    pid,
    signals,
  };
}
