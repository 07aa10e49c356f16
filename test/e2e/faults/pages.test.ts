import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PAGE_BYTES } from '../../../src/ledger/rebuild/pages';
import { setAsideFolders } from '../../../src/store/set-aside';
import {
  examine,
  finished,
  noise,
  plant,
  recordSpecimen,
  type Rows,
  withPage,
} from '../../ledger/rebuild/specimen';
import { seedOr } from '../../support/properties';
import { rounds, run } from './support/tally';

const SEED = seedOr(12);
const SECTOR_BYTES = 512;

const WAYS = {
  zeros: (bytes: Buffer, page: number) => withPage(bytes, page, Buffer.alloc(PAGE_BYTES)),
  noise: (bytes: Buffer, page: number) => withPage(bytes, page, noise([SEED, page], PAGE_BYTES)),
  'a bad first sector': (bytes: Buffer, page: number) =>
    withPage(bytes, page, noise([SEED, page], SECTOR_BYTES)),
};

/** The tables that a lost row of each table can change or take rows from, besides its own. */
const DEPENDENTS = {
  chunks: ['contents', 'receipts', 'observations'],
  contents: ['chunks', 'receipts', 'observations'],
  calls: ['events', 'receipts', 'observations'],
  observations: ['receipts'],
};

const changedRows = (before: Rows, after: Rows, table: string) => {
  const kept = new Set(after[table].map((row) => JSON.stringify(row)));
  return before[table].filter((row) => !kept.has(JSON.stringify(row))).length;
};

type Specimen = ReturnType<typeof finished>;

/** What a page is, by what its loss may cost. Only a page of `rows` may cost anything. */
function kindOf({ pages, rows }: Specimen, number: number): 'rows' | 'index' | 'other' {
  const page = pages.find(({ pageno }) => pageno === number);
  if (page?.type === 'index' || page?.name.startsWith('search_')) return 'index';
  if (page?.type !== 'table') return 'other';
  // The interior pages of a table with row ids only lead to its rows.
  return page.pagetype === 'internal' && 'id' in rows[page.name][0] ? 'other' : 'rows';
}

/** Returns whether every row is as it was. */
function expectOnlyItsRowsLost(
  specimen: Specimen,
  number: number,
  found: ReturnType<typeof examine>,
): boolean {
  const { rows, pages } = specimen;
  const { name, pagetype, ncell } = pages.find(({ pageno }) => pageno === number) ?? {};
  const when = `with page ${number} (${pagetype} of ${name})`;
  const changed = Object.keys(rows).filter((table) => !isDeepStrictEqual(found.rows[table], rows[table]));
  for (const table of ['sessions', 'receipts'])
    assert.equal(found.rows[table].length, rows[table].length, when);
  if (kindOf(specimen, number) !== 'rows') {
    assert.deepEqual({ changed, losses: found.report?.losses }, { changed: [], losses: [] }, when);
  } else if (!found.report) {
    // SQLite cannot tell that the last page of a long value was wiped, so nothing is rebuilt.
    assert.equal(pagetype, 'overflow', when);
  } else {
    const allowed = [name, ...(DEPENDENTS[name] ?? [])];
    assert.deepEqual(
      changed.filter((table) => !allowed.includes(table)),
      [],
      when,
    );
    const loss = found.report.losses.find(({ table }) => table === name);
    const missing = changedRows(rows, found.rows, name);
    // The other chunks of a lost content go with it, and are not counted.
    if (name === 'chunks') assert.ok(loss, when);
    else {
      assert.ok(missing === 0 || loss?.mayBeMore || loss?.rows >= missing, `Not reported ${when}`);
      assert.ok(missing <= (pagetype === 'overflow' ? 1 : ncell), `${missing} rows went ${when}`);
    }
  }
  return changed.length === 0;
}

describe('each page of a ledger, damaged in turn', function () {
  this.timeout(run.isLong ? 0 : 120_000);
  for (const [way, damage] of Object.entries(WAYS)) {
    it(`with ${way}, costs only the rows on it, and the report says so`, async () => {
      const s = await recordSpecimen(rounds(12, 60));
      const { store } = s.box;
      const specimen = finished(s);
      const draw = (page: number) => noise([SEED, way, page], 4).readUInt32BE();
      const shuffled = Array.from(
        { length: specimen.bytes.length / PAGE_BYTES },
        (_, index) => index + 1,
      ).sort((a, b) => draw(a) - draw(b));
      const pagesByKind = Map.groupBy(shuffled, (page) => kindOf(specimen, page));
      const counts: string[] = [];
      for (const kind of ['index', 'other', 'rows'] as const) {
        const tried = pagesByKind.get(kind).slice(0, rounds(7, Infinity));
        const harmless = tried.filter((page) => {
          const damaged = damage(specimen.bytes, page);
          plant(store, damaged);
          const found = examine(store);
          for (const folder of setAsideFolders(store))
            assert.ok(readFileSync(join(folder, 'ledger.db')).equals(damaged));
          return expectOnlyItsRowsLost(specimen, page, found);
        });
        counts.push(`${kind} ${harmless.length} of ${tried.length}`);
      }
      const checked = shuffled.length * specimen.rows.receipts.length;
      run.rows.push({
        fault: `Each page: ${way}`,
        tried: `Harmless: ${counts.join(', ')}`,
        checked,
        lost: 0,
        doubled: 0,
      });
    });
  }
});
