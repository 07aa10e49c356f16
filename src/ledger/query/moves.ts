/** The renames that were recorded, whoever made them: a session, git during a call, or the person in the editor. */
import { styleOf } from '../../model/paths';
import type { Ledger } from '../database/ledger';

export interface Move {
  from: string;
  to: string;
  time: number;
}

/** Oldest first. A producer's rename has a receipt and no observation. */
export function movesSince(ledger: Ledger, time: number): Move[] {
  const movesIn = (table: string): string =>
    `SELECT moved_from AS "from", path AS "to", time FROM ${table} WHERE moved_from NOT NULL AND time >= @time`;
  const moves = ledger.all<Move>(`${movesIn('observations')} UNION ${movesIn('receipts')}`, { time });
  return [...moves, ...movesByPerson(ledger, time), ...movesOverFiles(ledger, time)].sort(
    (a, b) => a.time - b.time,
  );
}

/**
 * A move over another file, as in a swap, has no `moved_from`. In one call a file ends with what another began with,
 * and that other is gone or has been moved over in turn. Contents that several files began with tell nothing.
 */
function movesOverFiles(ledger: Ledger, since: number): Move[] {
  const rows = ledger.all<{ call: number; path: string; time: number; before: number; after: number | null }>(
    `SELECT call_id AS call, path, time, before_content AS before, after_content AS after FROM observations
     WHERE time >= ? AND call_id NOT NULL AND before_content NOT NULL AND after_state IN ('bytes', 'absent')`,
    since,
  );
  return [...Map.groupBy(rows, ({ call }) => call).values()].flatMap((inCall) => {
    const byBefore = Map.groupBy(inCall, ({ before }) => before);
    const giverOf = ({ path, after }: (typeof rows)[number]): (typeof rows)[number] | undefined => {
      const givers = after === null ? undefined : byBefore.get(after);
      return givers?.length === 1 && givers[0]?.path !== path ? givers[0] : undefined;
    };
    return inCall.flatMap((taker) => {
      const giver = giverOf(taker);
      return giver && (giver.after === null || giverOf(giver))
        ? { from: giver.path, to: taker.path, time: taker.time }
        : [];
    });
  });
}

interface Half {
  path: string;
  time: number;
  content: number;
  isRemoval: 0 | 1;
}

/** The editor reports a rename as a removal and a creation, with the same time and contents. */
function movesByPerson(ledger: Ledger, since: number): Move[] {
  const halves = ledger.all<Half>(
    `SELECT path, time, coalesce(before_content, after_content) AS content, after_state = 'absent' AS isRemoval
     FROM observations WHERE time >= ? AND claim = 'person'
       AND 'absent' IN (before_state, after_state) AND 'bytes' IN (before_state, after_state)`,
    since,
  );
  const grouped = (members: Half[], keyOf: (half: Half) => string): Half[][] => [
    ...Map.groupBy(members, keyOf).values(),
  ];
  return (
    grouped(halves, ({ time, content }) => `${time} ${content}`)
      // Equal files in a renamed folder are told apart by their names.
      .flatMap((equal) =>
        equal.length > 2 ? grouped(equal, ({ path }) => styleOf(path).basename(path)) : [equal],
      )
      .flatMap((pair) => {
        const [from, to] = [1, 0].map((isRemoval) => pair.find((half) => half.isRemoval === isRemoval));
        return from && to && pair.length === 2 ? { from: from.path, to: to.path, time: to.time } : [];
      })
  );
}

/** The paths at which the session that made the receipt has left the same contents as the receipt did. */
export const pathsLeftAlike = (ledger: Ledger, receipt: number): string[] =>
  ledger
    .all<{ path: string }>(
      `SELECT DISTINCT other.path FROM receipts own JOIN receipts other USING (after_content, session_id)
       WHERE own.id = ? AND other.path != own.path`,
      receipt,
    )
    .map(({ path }) => path);
