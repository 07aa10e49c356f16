import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { Workplace } from '../capture/workplace';
import { search } from '../support/properties';
import { onPosix } from '../support/skipping';
import { put } from './recording';

const ROOTS = ['a', 'b', 'c'];
const NAMES = ['x', 'y'];

/** An actor without a call begins one of this `kind`. One with a call writes the file, or ends the call. */
const move = fc.record({
  who: fc.constantFrom(...ROOTS, 'a/helper'),
  name: fc.constantFrom(...NAMES),
  kind: fc.constantFrom('reader', 'script', 'naming'),
  ends: fc.boolean(),
});

/** Every command does what its words say. Returns the root that wrote each version of each file. */
async function play(w, moves) {
  const writers = { x: [undefined], y: [undefined] };
  const open = new Map();
  const write = (who, name) => put(w.file(name), String(writers[name].push(who[0]) - 1));
  async function close(who) {
    const { owed, end } = open.get(who);
    if (owed) write(who, owed);
    open.delete(who);
    await end();
  }
  for (const { who, name, kind, ends } of moves) {
    const call = open.get(who);
    if (!call) {
      const command = { reader: 'sleep 9', script: 'make', naming: `echo > ${name}; sleep 9` }[kind];
      open.set(who, { kind, owed: kind === 'naming' && name, ...(await w.begin(who, 'Bash', { command })) });
    } else if (ends) {
      await close(who);
    } else if (call.owed) {
      write(who, call.owed);
      call.owed = false;
    } else if (call.kind === 'script' && ![...open.values()].some((each) => each.kind === 'naming')) {
      // Words cannot tell a script's write from a named one if no hook reads the file between the two.
      write(who, name);
    } else if (call.kind === 'script') {
      const { end } = await w.begin('witness', 'Bash', { command: 'ls' });
      write(who, name);
      await end();
    }
  }
  for (const who of [...open.keys()]) await close(who);
  return writers;
}

onPosix('readers, scripts and commands that name their file, in overlapping calls', () => {
  it('lose no change, and get no wrong author that is not shared with the right one', async () => {
    const property = fc.asyncProperty(fc.array(move, { maxLength: 30, size: 'max' }), async (moves) => {
      const w = new Workplace({ x: '0', y: '0' });
      const writers = await play(w, moves);
      for (const root of new Set(moves.map(({ who }) => who[0]))) {
        const listed = new Set();
        for (const { name, sides, attribution, rivals } of await w.receipts(root)) {
          const possible = [root, ...rivals.map(({ origin }) => w.api.files(origin.id).root)];
          for (let version = Number(sides[0]) + 1; version <= Number(sides[1]); version++) {
            const writer = writers[name][version];
            const told = `${root} has ${name} ${sides.join('>')} ${attribution}, of ${writers[name].join()}`;
            assert.ok(writer === root || possible.includes(w.api.files(writer).root), told);
            listed.add(name + version);
          }
        }
        for (const name of NAMES)
          writers[name].forEach((writer, version) =>
            assert.ok(writer !== root || listed.has(name + version), `${root} lost ${name}${version}`),
          );
      }
    });
    await fc.assert(property, search({ seed: 3, numRuns: 15 }));
  });
});
