/** Makes the carried rows agree with each other again, and counts what was lost. */
import { hash } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import type { Loss } from '../../store/rebuild-report';
import { settleAll } from '../verdicts/settle';
import type { Carried, Remains } from './carry-over';
import { mendLineage } from './mend-lineage';
import type { NewLedger, Reference } from './new-ledger';
import { LOST_SIDE, STAND_INS } from './stand-ins';

/** A root has the id of its session. That holds as strictly as a foreign key, although the schema has none. */
const ROOT_OF_SESSION: Reference = {
  table: 'roots',
  column: 'id',
  target: 'sessions',
  isNeeded: true,
  isDeclared: true,
};

/** Damage within a value leaves its row looking whole. These find the values that their readers would fail on. */
const GARBLED: Record<string, string> = {
  contents: 'NOT json_valid(chunks)',
  replacements: 'NOT inflates(replaced) OR NOT inflates(written)',
  kept_lines: 'NOT inflates(prints)',
  calls: '0 IN (json_valid(folders), json_valid(worktrees), json_valid(words))',
  reviews: 'NOT json_valid(lines)',
  context_changes: 'NOT json_valid(payload)',
  rejected: 'NOT json_valid(problems)',
};

export class Mender {
  private readonly losses = new Map<string, Loss>();

  /** The ledger must have the current format, and its foreign keys turned off. */
  constructor(
    private readonly ledger: NewLedger,
    private readonly carried: Map<string, Carried>,
    private readonly now: number,
  ) {}

  mend(): { losses: Loss[]; unknownSides: number } {
    const { ledger } = this;
    for (const [table, { isCounted, remains }] of this.carried) {
      if (!isCounted || remains.length > 0)
        this.losses.set(table, { table, rows: remains.length, mayBeMore: !isCounted, standIns: 0 });
    }
    this.dropGarbled();
    this.restoreSources();
    const references = [...ledger.references(), ROOT_OF_SESSION];
    for (const table of Object.keys(STAND_INS)) {
      this.addStandIns(table, references);
      if (table === 'sessions') mendLineage(ledger, references);
    }
    const unknownSides = this.markLostSides(references);
    this.resolveDangling(references);
    this.keepInDoubt();
    if (this.losses.size > 0) {
      settleAll(ledger);
      this.releaseUnheld(references);
    }
    // What any process has cached is stale.
    for (const table of ['housekeeping', 'roots']) ledger.run(`UPDATE ${table} SET revision = revision + 1`);
    return { losses: [...this.losses.values()], unknownSides };
  }

  private noteLost(table: string, rows: number, standIns = 0): void {
    if (rows === 0 && standIns === 0) return;
    const loss = this.losses.get(table) ?? { table, rows: 0, mayBeMore: false, standIns: 0 };
    this.losses.set(table, { ...loss, rows: loss.rows + rows, standIns: loss.standIns + standIns });
  }

  private dropGarbled(): void {
    const { ledger } = this;
    ledger.connection.function('inflates', (data: unknown) =>
      Number(data === null || inflated([data as Buffer]) !== undefined),
    );
    for (const [table, condition] of Object.entries(GARBLED))
      this.noteLost(table, ledger.run(`DELETE FROM ${table} WHERE ${condition}`));
    for (const { id } of ledger.all('SELECT id FROM contents')) {
      if (!this.matchesItsHash(id))
        this.noteLost('contents', ledger.run('DELETE FROM contents WHERE id = ?', id));
    }
  }

  /** Damage can blank a session's source, and no query finds a session without one. An unknown source gets a stand-in. */
  private restoreSources(): void {
    this.ledger.run(
      `UPDATE OR IGNORE sessions SET source_id = coalesce((SELECT source_id FROM events WHERE session_id = sessions.id), 0)
       WHERE source_id IS NULL AND deleted_at IS NULL`,
    );
  }

  private matchesItsHash(id: unknown): boolean {
    const content = this.ledger.row('SELECT hash, data, chunks FROM contents WHERE id = ?', id);
    const blocks = content.data
      ? [content]
      : this.ledger.all(
          'SELECT data FROM json_each(?) AS list JOIN chunks ON chunks.id = list.value ORDER BY list.key',
          content.chunks,
        );
    const bytes = inflated(blocks.map(({ data }) => data as Buffer));
    return bytes !== undefined && hash('sha256', bytes, 'buffer').equals(content.hash as Buffer);
  }

  /** A reference that no foreign key enforces is left as it is, unless rows were lost. */
  private mayDangle({ isDeclared }: Reference): boolean {
    return isDeclared || this.losses.size > 0;
  }

  private addStandIns(table: string, references: Reference[]): void {
    const { ledger } = this;
    const rule = STAND_INS[table];
    const stored = ledger.tables().find(({ name }) => name === table)?.stored;
    if (!rule || !stored) return;
    const add = (remains: Remains): number => {
      const row = { ...rule.fill(remains, ledger, this.now), ...remains.known };
      const columns = stored.filter((column) => row[column] !== undefined);
      return Number(
        ledger.insert(
          table,
          columns,
          columns.map((column) => row[column]),
        ),
      );
    };
    for (const remains of this.carried.get(table)?.remains ?? []) this.noteLost(table, 0, add(remains));
    if (!rule.isMadeFromId) return;
    for (const reference of references.filter((each) => each.target === table && this.mayDangle(each))) {
      const missing = ledger.all(
        `SELECT DISTINCT ${reference.column} AS id FROM ${reference.table} WHERE ${danglingIn(reference)}`,
      );
      for (const known of missing) this.noteLost(table, 1, add({ known, indexes: new Set() }));
    }
  }

  /** A side is a column `<side>_content` with its `<side>_state`. Returns how many of the receipts' became unknown. */
  private markLostSides(references: Reference[]): number {
    let count = 0;
    for (const reference of references.filter(({ target }) => target === 'contents')) {
      const { table, column } = reference;
      const state = column.replace(/content$/, 'state');
      if (
        state === column ||
        !this.ledger.row('SELECT name FROM pragma_table_info(?) WHERE name = ?', table, state).name
      )
        continue;
      const marked = this.ledger.run(
        `UPDATE ${table} SET ${column} = NULL, ${state} = ? WHERE ${danglingIn(reference)}`,
        LOST_SIDE,
      );
      if (table === 'receipts') count += marked;
    }
    return count;
  }

  /** A row forgets its reference to a lost one. If it cannot do without, it goes too, which may leave others dangling. */
  private resolveDangling(references: Reference[]): void {
    let dropped = 0;
    for (const reference of references.filter((each) => this.mayDangle(each))) {
      const { table, column, isNeeded } = reference;
      if (!isNeeded)
        this.ledger.run(`UPDATE OR IGNORE ${table} SET ${column} = NULL WHERE ${danglingIn(reference)}`);
      const rows = this.ledger.run(`DELETE FROM ${table} WHERE ${danglingIn(reference)}`);
      this.noteLost(table, rows);
      dropped += rows;
    }
    if (dropped > 0) this.resolveDangling(references);
  }

  /** A shared change whose known rivals are all selected is reverted without asking, so a lost rival must still count. */
  private keepInDoubt(): void {
    const loss = this.losses.get('rivals');
    if (loss && (loss.mayBeMore || loss.standIns < loss.rows))
      this.ledger.run(
        "INSERT INTO rivals (receipt_id) SELECT id FROM receipts WHERE coalesce(recorded_attribution, attribution) = 'shared'",
      );
  }

  /** Contents that only lost rows held must go, because no deletion would ever find them. */
  private releaseUnheld(references: Reference[]): void {
    const { ledger } = this;
    const held = references
      .filter(({ table, target }) => target === 'contents' && table !== 'uploads')
      .map(({ table, column }) => `SELECT ${column} FROM ${table} WHERE ${column} NOTNULL`);
    ledger.run(`DELETE FROM contents WHERE id NOT IN (${held.join(' UNION ')})`);
    ledger.run('DELETE FROM uploads WHERE content_id NOT IN (SELECT id FROM contents)');
    ledger.run('UPDATE chunks SET uses = 0');
    ledger.run(
      `UPDATE chunks SET uses = listed.uses
       FROM (SELECT value AS id, count(*) AS uses FROM contents, json_each(contents.chunks) GROUP BY value) AS listed
       WHERE listed.id = chunks.id`,
    );
    ledger.run('DELETE FROM chunks WHERE uses = 0');
    // A shortcut may cross an event that is gone.
    ledger.run('UPDATE events SET shortcut = NULL WHERE shortcut NOTNULL');
  }
}

const danglingIn = ({ column, target }: Reference): string =>
  `${column} NOTNULL AND ${column} NOT IN (SELECT id FROM ${target})`;

function inflated(blocks: Buffer[]): Buffer | undefined {
  try {
    return Buffer.concat(blocks.map((block) => inflateRawSync(block)));
  } catch {
    return undefined;
  }
}
