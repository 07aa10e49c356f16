import assert from 'node:assert/strict';
import { linesToKeep } from '../../../src/changes/blame/lines-to-keep';
import { Fates } from '../../../src/changes/fate/fates';
import { COMMIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Checkout } from '../fate/checkout';

const MANY = 20;
const names = Array.from({ length: MANY }, (_, at) => `n${at}`);

/** How often keeping all sessions' lines calls that method of what `ownerIn` finds. */
async function callsOf(c: Checkout, method: string, ownerIn) {
  await c.sync();
  const fates = new Fates(c.context);
  let calls = 0;
  const kept = fates.readFreshly(() => {
    const owner = ownerIn(fates.look);
    const original = owner[method].bind(owner);
    owner[method] = (...args) => (calls++, original(...args));
    return linesToKeep(fates, c.context.ledger.column('SELECT id FROM roots'));
  });
  assert.equal([...kept.values()].flat().length, MANY);
  return calls;
}

onPosix('the work of keeping lines', () => {
  it("grows with a command's files, and not with their square", async () => {
    const c = new Checkout(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    await c.shell('a', 'for name in n*; do echo "$name();" > $name; done');
    assert.ok((await callsOf(c, 'read', (look) => look)) <= 4 * MANY);
  });

  it("grows with a file's commits, however many sessions made them", async () => {
    const c = new Checkout();
    for (const [at, name] of names.entries()) {
      await c.write(name, names.slice(0, at + 1).join(' '));
      c.run(COMMIT);
    }
    const blobsOf = (look) => look.repository(look.places.locate(c.file('f')).repository).blobs;
    assert.ok((await callsOf(c, 'stateOf', blobsOf)) <= 4 * MANY);
  });
});
