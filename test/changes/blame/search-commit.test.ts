import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Checkout, EDITED } from '../fate/checkout';
import { expire } from './expire';

onPosix('a search for a commit', () => {
  it('finds the sessions whose lines the person committed, also after expiry, and whoever made the commit', async () => {
    const c = new Checkout();
    await c.prompt('a', 'p1', 'Look around');
    await c.prompt('a', 'p2', 'Add alpha');
    await c.write('a', EDITED, 'f', { prompt_id: 'p2' });
    c.run(COMMIT);
    await c.write('b', 'beta', 'g');
    await c.shell('c', COMMIT);
    const found = (revision) =>
      c
        .json(['search', c.head(revision).slice(0, 7).toUpperCase()])
        .results.map(({ session, turn, text }) => [c.nativeId(session), turn, text === c.head(revision)]);
    assert.deepEqual(found('HEAD~1'), [['a', 2, true]]);
    assert.deepEqual(
      found('HEAD').map(([name]) => name),
      ['c', 'b'],
    );
    await expire(c);
    assert.deepEqual(found('HEAD~1'), [['a', 2, true]]);
    c.run('git branch abcdef12');
    assert.deepEqual([found('HEAD~2'), c.json(['search', 'abcdef12']).results], [[], []]);
  });
});
