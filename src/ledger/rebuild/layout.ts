/** Finds a damaged ledger's format, and the page at which each of its tables and indexes begins. */
import Sqlite from 'better-sqlite3';
import type { Tree, TreeKind, Trees } from './trees';

export interface Layout {
  format: number;
  /** By the name of the table or index. */
  trees: Map<string, Tree>;
}

interface SchemaRow {
  name: string;
  root: number;
  sql: string | null;
}

interface Candidate {
  format: number;
  rows: (SchemaRow & { kind: TreeKind })[];
}

/**
 * The file's own list of its tables may be lost in part or whole. But the same migrations always give the same list, so
 * we make the lists that a ledger can have, and take the one that agrees best with what is left.
 */
export function findLayout(
  trees: Trees,
  migrations: readonly string[],
  statedFormat: number | undefined,
): Layout {
  const surviving = new Map<string, SchemaRow>();
  const isListWhole = trees.walk({ root: 1, kind: 'table' }, ({ values: [, name, , root, sql] }) => {
    if (typeof name === 'string' && typeof root === 'number')
      surviving.set(name, { name, root, sql: typeof sql === 'string' ? sql : null });
  });
  const agreement = ({ format, rows }: Candidate): number => {
    const signs = rows.flatMap(({ name, root, sql, kind }) => {
      const own = surviving.get(name);
      return own ? [own.root === root, own.sql === sql] : [trees.hasRootOf({ root, kind })];
    });
    return signs.reduce((sum, agrees) => sum + (agrees ? 1 : -1), format === statedFormat ? 1 : 0);
  };
  const best = candidatesOf(migrations).reduce((a, b) => (agreement(b) >= agreement(a) ? b : a));
  const located = best.rows.map(({ name, root, kind }): [string, Tree] => [
    name,
    { root: (isListWhole ? surviving.get(name)?.root : undefined) ?? root, kind },
  ]);
  return { format: best.format, trees: new Map(located) };
}

/** VACUUM puts the tables in another order, so there is one list for each format and each format that it last ran in. */
function candidatesOf(migrations: readonly string[]): Candidate[] {
  const candidates: Candidate[] = [];
  for (let vacuumedAt = 0; vacuumedAt <= migrations.length; vacuumedAt++) {
    const database = new Sqlite(':memory:');
    database.pragma('auto_vacuum = INCREMENTAL');
    migrations.forEach((script, index) => {
      database.exec(script);
      const format = index + 1;
      if (format === vacuumedAt) database.exec('VACUUM');
      if (format >= vacuumedAt) candidates.push({ format, rows: schemaOf(database) });
    });
    database.close();
  }
  return candidates;
}

function schemaOf(database: Sqlite.Database): Candidate['rows'] {
  return database
    .prepare<[], Candidate['rows'][number]>(
      `SELECT name, rootpage AS root, sql, iif(list.wr = 0, 'table', 'index') AS kind
       FROM sqlite_schema LEFT JOIN pragma_table_list AS list USING (name) WHERE rootpage > 0`,
    )
    .all();
}
