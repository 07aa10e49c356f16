/** The calls of a session and its descendants, with the commits that they made and the sessions that they started. */
import { once } from '../../model/maps';
import type { CallRecord, Origin } from '../../model/session';
import { formatTime } from '../../model/time';
import type { Ledger } from '../database/ledger';
import { subtreeOf } from '../database/session-rows';
import { originById } from './receipts';

export interface CallWithin extends Pick<CallRecord, 'tool' | 'command' | 'outcome' | 'erased'> {
  call: number;
  turn: number | null;
  origin: Origin;
  time: string;
  imported: boolean;
  /** It could write anywhere, as a command can, or we do not know what it wrote. */
  isOpenEnded: boolean;
  /** Full hashes. */
  commits: string[];
}

interface CallRow extends Pick<CallWithin, 'call' | 'turn' | 'tool' | 'command' | 'outcome'> {
  session: number;
  time: number;
  erased: number;
  imported: number;
  open_ended: number;
  commits: string;
}

/** Oldest first. */
export function callsWithin(ledger: Ledger, session: number): CallWithin[] {
  const origins = new Map<number, Origin>();
  return ledger
    .all<CallRow>(
      `SELECT id AS call, session_id AS session, turn_id AS turn, command, outcome, erased, imported, started_at AS time,
         coalesce(tool, 'Unknown tool') AS tool, coalesce(folders, gap) NOTNULL AS open_ended,
         (SELECT json_group_array(hash) FROM commits WHERE call_id = calls.id) AS commits
       FROM calls WHERE session_id IN (SELECT value FROM json_each(?)) ORDER BY started_at, id`,
      JSON.stringify(subtreeOf(ledger, session)),
    )
    .map(({ session: caller, time, erased, imported, open_ended, commits, ...call }) => ({
      ...call,
      origin: once(origins, caller, () => originById(ledger, caller)),
      time: formatTime(time),
      erased: erased === 1,
      imported: imported === 1,
      isOpenEnded: open_ended === 1,
      commits: JSON.parse(commits) as string[],
    }));
}

/** The public ids of the sessions that were started from here and are roots of their own, as imported subagents are. */
export function rootsStartedWithin(ledger: Ledger, session: number): string[] {
  return ledger.column<string>(
    `SELECT public_id FROM sessions WHERE spawner_id IN (SELECT value FROM json_each(?)) AND root_id = id
     ORDER BY started_at, id`,
    JSON.stringify(subtreeOf(ledger, session)),
  );
}
