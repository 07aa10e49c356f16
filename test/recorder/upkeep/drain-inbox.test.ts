import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listRejected } from '../../../src/ledger/record/rejected';
import { deliver } from '../../../src/store/inbox';
import { Events, Story } from '../../ledger/story';
import { cliJson } from '../../support/cli';
import { built } from '../../support/repository';
import { sandbox } from '../../support/sandbox';

describe('draining the inbox', () => {
  it('records the valid events around an invalid one, and keeps that one with its problem', async () => {
    const s = new Story();
    const [first, last] = [s.edit('a', 'x', null, '1'), s.edit('a', 'y', null, '1')].map((event) =>
      JSON.stringify(event),
    );
    deliver(s.box.store, 'received', [first, '{"cut', last]);
    assert.deepEqual((await s.api.sync()).warnings, [
      '1 live event was rejected. To see why, run "agent-lineage doctor", or Show Rejected Events in the editor.',
    ]);
    assert.equal(s.files('a').length, 2);
    assert.deepEqual(
      listRejected(s.context.ledger).map(({ text }) => text),
      ['{"cut'],
    );
    assert.deepEqual(readdirSync(s.box.store.inbox), []);
  });

  it('leaves alone half-written entries, entries of a later format and ones it cannot read', async () => {
    const s = new Story();
    const waiting = ['1-a.hook.v1.jsonl.9-x.tmp', '2-a.hook.v4.bin', '3-a.received.v2.jsonl'];
    deliver(s.box.store, 'hook', [JSON.stringify(s.start('a'))]);
    for (const name of waiting) writeFileSync(join(s.box.store.inbox, name), JSON.stringify(s.start('b')));
    mkdirSync(join(s.box.store.inbox, '0-a.hook.v1.jsonl'));
    assert.match((await s.api.sync()).warnings.join(), /cannot be read/);
    assert.deepEqual(s.lineage(), ['a root, full']);
    assert.deepEqual(readdirSync(s.box.store.inbox).sort(), ['0-a.hook.v1.jsonl', ...waiting]);
  });

  it('keeps an entry until the ledger can take it', async () => {
    const s = new Story();
    deliver(s.box.store, 'hook', [JSON.stringify(s.start('a'))]);
    s.context.ledger.execute('PRAGMA query_only = ON');
    assert.match((await s.api.sync()).warnings.join(), /wait in the inbox/);
    s.reopen();
    await s.api.sync();
    assert.deepEqual(s.lineage(), ['a root, full']);
  });

  it('records each event once when several processes start on a new store at once', async () => {
    const box = sandbox();
    const events = new Events();
    deliver(box.store, 'received', [JSON.stringify(events.start('a'))]);
    for (let line = 0; line < 200; line++) {
      deliver(box.store, 'received', [
        JSON.stringify(events.edit('a', 'x', '\n'.repeat(line), '\n'.repeat(line + 1))),
      ]);
    }
    const runs = [1, 2, 3, 4].map(() =>
      once(spawn(process.execPath, [built('cli.js'), 'sessions'], { env: box.env, stdio: 'ignore' }), 'exit'),
    );
    assert.deepEqual(
      (await Promise.all(runs)).map(([code]) => code),
      [0, 0, 0, 0],
    );
    assert.deepEqual(
      cliJson(box, ['files', 'a']).files.map(({ added, changes }) => [added, changes]),
      [[200, 200]],
    );
  });
});
