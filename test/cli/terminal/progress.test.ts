import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { sync } from '../../../src/recorder/upkeep/sync';
import { lineKeeper } from '../../../src/service/upkeep';
import { deliver } from '../../../src/store/inbox';
import { Workplace } from '../../capture/workplace';
import { Events } from '../../ledger/story';
import { runCli } from '../../support/cli';
import { inWindow, withTerminal } from '../../support/terminal';

function withBacklog(entries, words = 'Go on') {
  const w = new Workplace();
  const e = new Events(w.project);
  for (let count = 0; count < entries; count++)
    deliver(w.store, 'hook', [JSON.stringify(e.prompt('a', words))]);
  return w;
}

describe('a backlog', () => {
  it('is reported before each transaction, with the entries that are recorded', async () => {
    const w = withBacklog(5, 'word '.repeat(450_000));
    const reports = [];
    await sync(w.context, { onProgress: (done, total) => reports.push(`${done}/${total}`) });
    assert.deepEqual(reports, ['0/5', '2/5', '4/5']);
  });

  it('of files whose contents expire is reported too', async () => {
    const w = new Workplace();
    for (const name of ['f', 'g']) await w.edit('a', name, 'new\n');
    await w.sync();
    const reports = [];
    const keep = lineKeeper(w.context, (done, total) => reports.push(`${done}/${total}`));
    keep(w.context.ledger.column('SELECT id FROM roots'));
    assert.deepEqual(reports, ['0/2', '1/2']);
  });

  it('adds nothing to a stderr that is no terminal', () => {
    const w = withBacklog(2000);
    const { code, stderr } = runCli({ ...w.hooks, env: w.hooks.childEnv }, ['sessions']);
    assert.deepEqual([code, stderr], [0, '']);
  });
});

withTerminal('a backlog on a terminal', () => {
  it('shows progress on stderr alone, and takes it away again', () => {
    const w = withBacklog(2000);
    assert.match(
      inWindow(w, 'sessions --json > out'),
      /^\rRecording what agents did: 0% \(0\/2000\).*\r +\r$/s,
    );
    assert.equal(JSON.parse(readFileSync(w.file('out'), 'utf8')).length, 1);
  });

  it('shows none if it is small', () => {
    assert.equal(inWindow(withBacklog(3), 'sessions --json > out'), '');
  });
});
