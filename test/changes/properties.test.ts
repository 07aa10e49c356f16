import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { put } from '../recorder/recording';
import { search } from '../support/properties';
import { onPosix } from '../support/skipping';
import { Desk, text, treeOf } from './desk';

const SEED = 20_261_225;
const NAMES = ['f', 'g', 'sub/h'];
const START = { f: text('f1 f2 } f3 f4 } f5 f6'), g: `${text('g1 g2 \xe9', '\r\n')}last` };

const steps = (writers, kinds) =>
  fc.array(
    fc.record({
      who: fc.constantFrom(...writers),
      kind: fc.constantFrom(...kinds),
      name: fc.constantFrom('f', ...NAMES),
      other: fc.constantFrom(...NAMES),
      at: fc.nat(8),
    }),
    { minLength: 3, maxLength: 10, size: 'max' },
  );

const LINE_EDITS = ['insert', 'insert', 'insert', 'replace', 'replace', 'remove'];
const ALL_KINDS = [...LINE_EDITS, 'delete', 'rename', 'chmod', 'binary'];

function edited(d, { who, kind, name, at }, number) {
  const lines = existsSync(d.file(name)) ? (d.onDisk(name).match(/[^\n]*\n|[^\n]+/g) ?? []) : [];
  const line = kind === 'binary' ? `\0${number}\n` : `<${who} ${number}>\n`;
  lines.splice(
    at % Math.max(lines.length, 1),
    kind === 'insert' ? 0 : 1,
    ...(kind === 'remove' ? [] : [line]),
  );
  return Buffer.from(lines.join(''), 'latin1');
}

function act(d, step, number) {
  const [path, other] = [d.file(step.name), d.file(step.other)];
  if (!['delete', 'rename', 'chmod'].includes(step.kind)) put(path, edited(d, step, number));
  else if (!existsSync(path)) return;
  else if (step.kind === 'delete') rmSync(path);
  else if (step.kind === 'chmod') chmodSync(path, statSync(path).mode ^ 0o111);
  else renameSync(path, other);
}

/** `person` writes between calls, and `saver` in the editor during a call of the root `a`. */
async function play(story) {
  const d = new Desk(START);
  mkdirSync(d.file('sub'));
  await d.prompt('a', 'p1', 'Go');
  cpSync(d.project, d.file('../start'), { recursive: true });
  for (const [number, step] of story.entries()) {
    const call =
      step.who !== 'person' &&
      (await d.begin(step.who === 'saver' ? 'a' : step.who, 'Bash', { command: 'x' }));
    if (step.who === 'saver') d.save(step.name, edited(d, step, number));
    else act(d, step, number);
    if (call) await call.end();
  }
  await d.sync();
  return d;
}

onPosix('for any story of edits', function () {
  this.timeout(120_000);
  const holds = (stories, check) =>
    fc.assert(fc.asyncProperty(stories, check), search({ seed: SEED, numRuns: 25 }));

  it('the exported patch applied to the befores gives the afters, and a revert the befores', () =>
    holds(steps(['a', 'a/helper'], ALL_KINDS), async (story) => {
      const d = await play(story);
      const [before, after] = [treeOf(d.file('../start')), treeOf(d.project)];
      const { bytes, warnings } = d.api.patch({ session: 'a' }, d.project);
      put(d.file('../patch'), bytes);
      d.run('cd ../start; git apply --allow-empty ../patch');
      assert.deepEqual([treeOf(d.file('../start')), warnings], [after, []]);
      await d.revert();
      assert.deepEqual(treeOf(d.project), before);
    }));

  it("a revert loses nobody else's line, and its undoing restores every byte", async () => {
    const outcomes = new Set();
    await holds(
      steps(['a', 'a', 'a/helper', 'b', 'person', 'saver'], [...LINE_EDITS, ...ALL_KINDS]),
      async (story) => {
        const d = await play(story);
        const before = treeOf(d.project);
        const written = (pattern) => Object.values(treeOf(d.project)).join('').match(pattern) ?? [];
        const theirs = written(/<(b|person|saver) \d+>/g);
        const told = Object.values(await d.revert());
        for (const outcome of told) outcomes.add(outcome.split(':')[0]);
        assert.deepEqual(
          theirs.filter((line) => written(line).length === 0),
          [],
        );
        if (d.api.pastReverts().length > 0) d.undo();
        assert.deepEqual(treeOf(d.project), before);
      },
    );
    for (const outcome of ['merge', 'restore', 'conflict']) assert.ok(outcomes.has(outcome), outcome);
  });

  it("a root's own diff adds no line that somebody else wrote", () =>
    holds(steps(['a', 'a', 'b', 'person', 'saver'], LINE_EDITS), async (story) => {
      const d = await play(story);
      for (const file of d.api.files('a').files.filter(({ own }) => own.kind !== 'mixed')) {
        const [before, after] = d.diffOf(file);
        assert.deepEqual(
          after.match(/<(b|person|saver) \d+>/g)?.filter((line) => !before.includes(line)) ?? [],
          [],
        );
      }
    }));
});
