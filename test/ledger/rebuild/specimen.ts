/** A real ledger with rows in every table that a user would miss, and ways to damage it and to look at the result. */
import Sqlite from 'better-sqlite3';
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { beginRevert, saveReplacement } from '../../../src/ledger/contents/revert-copies';
import { PAGE_BYTES } from '../../../src/ledger/rebuild/pages';
import { apiOf, openContext } from '../../../src/service/service';
import { deliver } from '../../../src/store/inbox';
import { makePrivateFolder, type Store } from '../../../src/store/paths';
import { danglingReferences } from '../contract/integrity';
import { at, capture, Story } from '../story';

export const noise = (seed: unknown, bytes: number): Buffer =>
  createHash('shake256', { outputLength: bytes }).update(String(seed)).digest();

const words = (seed: unknown, bytes: number) =>
  `${noise(seed, bytes / 2)
    .toString('hex')
    .replace(/.{64}/g, '$&\n')}\n`;
const side = (text: string) => ({
  kind: 'bytes',
  base64: Buffer.from(text).toString('base64'),
  mode: 'file',
});

/** Leaves the story open, with its last commits in the WAL. */
export async function recordSpecimen(sessions = 20): Promise<Story> {
  const s = new Story();
  for (let index = 0; index < sessions; index++) {
    const [who, file] = [`s${index}`, (name: string) => `/work/${index}/${name}`];
    const turn = { turn: { id: 't' } };
    await s.import(
      s.start(who),
      s.prompt(who, words(who, index % 7 === 0 ? 6000 : 100), turn),
      s.call(who, 'c', 'Bash', { command: 'make' }, turn),
      s.edit(who, file('small'), words(`${who} before`, 60), words(`${who} after`, 60), turn),
      s.edit(who, file('large'), null, words(`${who} large`, index % 5 === 0 ? 30_000 : 600), turn),
      s.event('task.change.after', who, { task: { id: 'k', operation: 'create', change: { title: who } } }),
      s.subagent(who, `${who}/kid${index}`),
      s.edit(`${who}/kid${index}`, file('by-kid'), null, `${who} kid\n`),
    );
    const change = {
      claim: 'exact',
      call: 'e',
      since: at(s.count),
      before: side(`${who}\n`),
      after: side(`${who}!\n`),
    };
    await s.hook(s.edit(who, file('hooked'), undefined, undefined, { ...turn, ...capture({ change }) }));
    if (index % 2 === 0) s.api.markAllReviewed({ session: who }, true);
  }
  s.api.pin('s0', true);
  // The last session goes, so that the counters are ahead of the highest ids.
  for (const who of ['kid1', `s${sessions - 1}`]) await s.api.delete(who);
  const { ledger } = s.context;
  ledger.write(() => {
    const shared = "SELECT id FROM receipts WHERE path = '/work/0/by-kid'";
    ledger.run(`UPDATE receipts SET attribution = 'shared' WHERE id IN (${shared})`);
    ledger.run(`INSERT INTO rivals (receipt_id, session_id) SELECT id, 3 FROM (${shared})`);
    const revert = beginRevert(ledger, 1);
    for (const bytes of [100, 9000]) {
      const replaced = { kind: 'bytes', bytes: noise(bytes, bytes) } as const;
      saveReplacement(ledger, revert, {
        path: `/work/0/${bytes}`,
        permissions: 0o644,
        replaced,
        written: { kind: 'absent' },
      });
    }
  });
  deliver(s.box.store, 'received', ['{"cut']);
  await s.api.sync();
  return s;
}

export type Rows = Record<string, Record<string, unknown>[]>;

/** Every row of every table, without the revisions, which a rebuild raises, and the search index, which it makes anew. */
export function rowsOf(all: (sql: string) => Record<string, unknown>[]): Rows {
  const tables = all(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'search_*' ORDER BY name",
  );
  return Object.fromEntries(
    tables.map(({ name }) => [
      name,
      all(`SELECT * FROM ${name} ORDER BY 1`).map(({ revision: _, ...row }) => row),
    ]),
  );
}

/** Closes the story, and returns its file, its rows, and what each page belongs to. */
export function finished(s: Story) {
  const rows = rowsOf((sql) => s.context.ledger.all(sql));
  s.api.close();
  const database = new Sqlite(s.box.store.ledger);
  const pages = database
    .prepare(
      `SELECT pageno, dbstat.name, pagetype, ncell, coalesce(type, 'schema') AS type
       FROM dbstat LEFT JOIN sqlite_schema ON sqlite_schema.name = dbstat.name`,
    )
    .all() as { pageno: number; name: string; pagetype: string; ncell: number; type: string }[];
  database.close();
  return { rows, pages, bytes: readFileSync(s.box.store.ledger) };
}

export function withPage(bytes: Buffer, page: number, contents: Buffer, offset = 0): Buffer {
  const copy = Buffer.from(bytes);
  contents.copy(copy, (page - 1) * PAGE_BYTES + offset);
  return copy;
}

/** Makes the store hold only this ledger. */
export function plant(store: Store, ledger: Buffer, log?: Buffer): void {
  rmSync(store.root, { recursive: true, force: true });
  makePrivateFolder(store.root);
  writeFileSync(store.ledger, ledger);
  writeFileSync(store.ledgerMade, '');
  if (log) writeFileSync(`${store.ledger}-wal`, log);
}

/** Checks the store as `doctor` does. A rebuilt ledger has to be sound, and to answer about every session. */
export function examine(store: Store) {
  const context = openContext(store);
  const api = apiOf(context);
  try {
    api.health();
    const { setAside, problems } = api.health();
    const report = setAside[0]?.report;
    if (report) {
      assert.equal(problems.length, 1, problems.join('\n'));
      assert.deepEqual(danglingReferences(context.ledger), []);
      for (const root of new Set(api.sessions().map((session) => session.root)))
        for (const file of api.files(root).files) api.changes(root, file);
      api.rejected();
    }
    return { report, problems, rows: rowsOf((sql) => context.ledger.all(sql)) };
  } finally {
    api.close();
  }
}
