/** The texts by which a session is found. The triggers of the search index watch the same columns. */
import type { SearchResult } from '../../model/search';
import type { Ledger } from '../database/ledger';

export interface SessionText {
  kind: SearchResult['kind'];
  text: string;
  /** The row id of the first turn that has the text. */
  turn: number | null;
}

/** In SQLite, the other columns of a group come from the row that has its `min`. */
const firstOfEach = (rows: string): string =>
  `SELECT text, turn, min(time) AS first FROM (${rows}) WHERE text NOTNULL GROUP BY text ORDER BY first`;

const OWN_CHANGES = 'FROM receipts WHERE session_id = @session AND attribution NOTNULL';

/** A call's detail is what it asked, or else a path, such as that of a file which was only read. */
const DETAIL_IS_PROSE = "detail GLOB '*[^!-~]*' AND detail NOT GLOB '[/\\]*' AND detail NOT GLOB '?:[/\\]*'";

/** Of texts that match equally well, the one that comes first here is shown. */
const QUERIES: [SessionText['kind'], string][] = [
  [
    'prompt',
    `SELECT prompt AS text, id AS turn FROM turns WHERE session_id = @session AND prompt NOTNULL
     ORDER BY started_at, id`,
  ],
  ['title', 'SELECT title AS text, NULL AS turn FROM sessions WHERE id = @session AND title NOTNULL'],
  [
    'path',
    firstOfEach(`SELECT path AS text, turn_id AS turn, time ${OWN_CHANGES}
      UNION ALL SELECT moved_from, turn_id, time ${OWN_CHANGES} AND moved_from NOTNULL`),
  ],
  [
    'commit',
    firstOfEach(`SELECT hash AS text, turn_id AS turn, time FROM calls JOIN commits ON call_id = calls.id
      WHERE session_id = @session`),
  ],
  [
    'command',
    firstOfEach(`SELECT command AS text, turn_id AS turn, started_at AS time FROM calls
      WHERE session_id = @session`),
  ],
  [
    'request',
    firstOfEach(`SELECT detail AS text, turn_id AS turn, started_at AS time FROM calls
      WHERE session_id = @session AND command IS NULL AND ${DETAIL_IS_PROSE}`),
  ],
];

/** Each kind is read only when it is reached. */
export function* textsOf(ledger: Ledger, session: number): Generator<SessionText> {
  for (const [kind, sql] of QUERIES)
    for (const { text, turn } of ledger.all<Omit<SessionText, 'kind'>>(sql, { session }))
      yield { kind, text, turn };
}
