import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listEntries } from '../../src/store/inbox';
import { NONE, repository, Workplace } from '../capture/workplace';
import { search } from '../support/properties';
import { onPosix } from '../support/skipping';
import { put } from './recording';

const ACTORS = ['a', 'a/helper', 'b', 'c'];
const ROOTS = ['a', 'b', 'c'];
const NAMES = ['x', 'y', 'new'];
const rootOf = (who) => who.split('/')[0];

/** What a move means depends on the call that its actor has open, so that every list of moves is a story. */
const move = fc.record({
  who: fc.constantFrom(...ACTORS, 'person'),
  name: fc.constantFrom(...NAMES),
  choice: fc.nat(5),
});

/** Plays the moves, and keeps the truth: each file's versions, with who wrote them. */
class Play {
  versions = { x: [{ text: 'x0' }], y: [{ text: 'y0' }], new: [{ text: NONE }] };
  open = new Map();

  constructor(readonly w) {}

  next(who, name, removes = false) {
    const versions = this.versions[name];
    // A file that comes back to an earlier state cannot be told from one that never changed.
    const text = removes && !versions.some(({ text }) => text === NONE) ? NONE : `${name}${versions.length}`;
    versions.push({ text, root: rootOf(who) });
    return text;
  }

  async make({ who, name, choice }) {
    const { w, open } = this;
    const call = open.get(who);
    if (who === 'person') return w.save(name, this.next(who, name));
    if (!call) {
      const edits = choice < 2 ? name : undefined;
      const input = edits ? { file_path: w.file(name) } : {};
      return void open.set(who, { edits, ...(await w.begin(who, edits ? 'Write' : 'Bash', input)) });
    }
    const editsOf = (file) => [...open.values()].filter(({ edits }) => edits === file);
    // An edit has written, and anything may happen before its hook reads the file.
    if (call.edits && !call.wrote && choice > 2 && editsOf(call.edits).length === 1)
      return this.write(who, call);
    if (call.edits || choice < 2) return this.close(who);
    // The disk cannot separate this from the waiting edit's own write.
    if (editsOf(name).length > 0) return;
    const text = this.next(who, name, choice === 5);
    if (text === NONE) rmSync(w.file(name));
    else put(w.file(name), text);
  }

  write(who, call) {
    put(this.w.file(call.edits), this.next(who, call.edits));
    call.wrote = true;
  }

  async close(who) {
    const call = this.open.get(who);
    this.open.delete(who);
    if (call.edits && !call.wrote) this.write(who, call);
    await call.end();
  }
}

async function drainInOrder(w, seed) {
  const held = listEntries(w.store).map(({ path }) => [path, join(w.hooks.dir, basename(path))]);
  for (const [path, aside] of held) renameSync(path, aside);
  const [order] = await fc.sample(fc.shuffledSubarray(held, { minLength: held.length }), {
    seed,
    numRuns: 1,
  });
  for (const [path, aside] of order) {
    renameSync(aside, path);
    await w.sync();
  }
}

async function check(w, versions, root) {
  const covered = new Set();
  for (const { name, sides, attribution } of await w.receipts(root)) {
    const [from, to] = sides.map((side) => versions[name].findIndex(({ text }) => text === side));
    const told = `${root} has ${name} ${sides.join(' > ')} ${attribution}, of ${JSON.stringify(versions[name])}`;
    assert.ok(from >= 0 && from < to, `Wrong bytes: ${told}`);
    const steps = versions[name].slice(from + 1, to + 1);
    if (attribution !== 'shared')
      assert.ok(
        steps.every((step) => step.root === root),
        `Wrong root: ${told}`,
      );
    for (const step of steps) covered.add(step);
  }
  const own = Object.values(versions).flatMap((each) => each.filter((step) => step.root === root));
  assert.deepEqual(
    own.filter((step) => !covered.has(step)),
    [],
    `Lost by ${root}`,
  );
  assert.deepEqual(await w.unknown(root), []);
}

onPosix('sessions and a person in overlapping calls', () => {
  for (const [place, make, numRuns] of [
    ['a repository', repository, 6],
    ['a folder', (files) => new Workplace(files), 14],
  ]) {
    it(`lose no change, and get no wrong byte and no wrong owner, in ${place}`, async () => {
      const story = fc.array(move, { minLength: 1, maxLength: 40, size: 'max' });
      const property = fc.asyncProperty(story, fc.integer(), async (moves, drainSeed) => {
        const w = make({ x: 'x0', y: 'y0' });
        const play = new Play(w);
        for (const root of ROOTS) await w.hook(root, 'UserPromptSubmit', { prompt: root });
        for (const each of moves) await play.make(each);
        for (const who of [...play.open.keys()]) await play.close(who);
        await drainInOrder(w, drainSeed);
        for (const root of ROOTS) await check(w, play.versions, root);
      });
      await fc.assert(property, search({ seed: numRuns, numRuns }));
    });
  }
});
