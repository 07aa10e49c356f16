import Sqlite from 'better-sqlite3';
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { deliver } from '../../src/store/inbox';
import { setAsideFolders } from '../../src/store/set-aside';
import { breakPageOf } from '../e2e/faults/support/damage';
import { Events, lines } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';
import { sandbox } from '../support/sandbox';

function recorded() {
  const [box, events] = [sandbox(), new Events()];
  const input = lines([events.start('a'), events.edit('a', 'a-telling-name', 'one\n', 'two\n')]);
  assert.equal(runCli(box, ['import', '-'], { input }).code, 0);
  return box;
}

describe('doctor, on the store', () => {
  it('creates none', () => {
    const box = sandbox();
    assert.equal(cliJson(box, ['doctor']).store.summary, 'nothing recorded yet');
    assert.equal(existsSync(box.store.root), false);
  });

  it('counts what a sound one holds', () => {
    const { sessions, receipts, contents, problems, summary } = cliJson(recorded(), ['doctor']).store;
    assert.deepEqual([sessions, receipts, contents, problems], [1, 1, 2, []]);
    assert.match(summary, /1 session, 1 change, database and contents intact$/);
  });

  it('finds contents that do not match their hash, and keeps the ledger', () => {
    const box = recorded();
    const database = new Sqlite(box.store.ledger);
    database.prepare('UPDATE contents SET data = ? WHERE id = 1').run(deflateRawSync('six\n'));
    database.close();
    const { code, stdout } = runCli(box, ['doctor']);
    assert.equal(code, 1);
    assert.match(stdout, /DAMAGED\n {2}1 of the recorded contents do not match their hashes/);
    assert.equal(cliJson(box, ['sessions']).length, 1);
  });

  it('says when the inbox cannot be written, which no hook can tell', () => {
    const box = recorded();
    mkdirSync(join(box.store.inbox, 'trial', 'in the way'), { recursive: true });
    const { code, stdout } = runCli(box, ['doctor']);
    assert.equal(code, 1);
    assert.match(stdout, /NOT WRITABLE.*\n {2}New changes are not being recorded/);
  });

  const breakages = {
    'a broken page': (ledger) => breakPageOf(ledger, 'contents'),
    'an index that disagrees with its table': (ledger) => {
      const bytes = readFileSync(ledger);
      bytes.write('X', bytes.lastIndexOf('a-telling-name'));
      writeFileSync(ledger, bytes);
    },
  };
  for (const [what, damage] of Object.entries(breakages)) {
    it(`finds ${what}, sets the ledger aside, and names the copy until it is removed`, () => {
      const box = recorded();
      damage(box.store.ledger);
      assert.match(runCli(box, ['doctor']).stdout, /The ledger was damaged \(.+\) and is set aside/);
      const [folder] = setAsideFolders(box.store);
      const { code, stdout } = runCli(box, ['doctor']);
      assert.equal(code, 1);
      assert.ok(stdout.includes(`${folder} holds a damaged ledger`), stdout);
      rmSync(folder, { recursive: true });
      assert.deepEqual(cliJson(box, ['doctor']).store.problems, []);
    });
  }

  it('says what a rebuild could not carry over, each time and in JSON too', () => {
    const box = recorded();
    breakPageOf(box.store.ledger, 'contents');
    runCli(box, ['doctor']);
    assert.match(
      runCli(box, ['doctor']).stdout,
      /1 session and 1 change carried over\. Could not be read: 2 file versions\./,
    );
    const [{ folder, report }] = JSON.parse(runCli(box, ['doctor', '--json']).stdout).store.setAside;
    assert.deepEqual(
      [folder, report.losses, report.unknownSides],
      [setAsideFolders(box.store)[0], [{ table: 'contents', rows: 2, mayBeMore: false, standIns: 0 }], 2],
    );
  });

  it('shows why live events were rejected, where the warning says to look', () => {
    const box = recorded();
    const text = JSON.stringify(new Events().prompt('b', 'Hello', { time: 'yesterday' }));
    deliver(box.store, 'received', [text]);
    assert.match(runCli(box, ['sessions']).stderr, /1 live event was rejected.*agent-lineage doctor/);
    assert.match(runCli(box, ['doctor']).stdout, /Rejected events, newest first.*\n {2}\d{4}-.*time/);
    assert.deepEqual(
      cliJson(box, ['doctor']).store.rejectedEvents.map((event) => event.text),
      [text],
    );
  });
});
