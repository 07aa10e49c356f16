import assert from 'node:assert/strict';
import { put } from '../../recorder/recording';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { Dice } from '../histories/dice';
import { type FileForm, fileOf, formOf } from '../histories/file-forms';
import { Review } from './review';

const { seed, numRuns } = search({ seed: 1, numRuns: 14 });

/** Several writers change one file. Each line is a word of its own, which begins with its writer's name. */
async function story(dice: Dice, form: FileForm) {
  let words = Array.from({ length: 10 }, (_, at) => `old${at}`);
  const r = new Review({ f: fileOf(words, form) });
  const write = async (who) => {
    const bytes = Buffer.from(fileOf(words, form), 'latin1');
    await (who ? r.edit(who, 'f', bytes) : put(r.file('f'), bytes));
  };
  let written = 0;
  const change = async (who) => {
    const added = Array.from({ length: dice.below(3) }, () => `${who ?? 'you'}${written++}`);
    const removed = words.length > 4 ? dice.below(3) : 0;
    words = words.toSpliced(dice.below(words.length + 1), removed, ...added);
    await write(who);
  };
  for (let step = dice.below(5); step > 0; step--) await change(dice.pick(['b', null]));
  if (dice.below(3) === 0) r.run('git commit -qam work --allow-empty');
  words = [...words, 'end'];
  await write(null);
  const found = words;
  words = ['a', ...words];
  await write('a');
  for (let step = 1 + dice.below(5); step > 0; step--) await change('a');
  return { r, found, change, now: () => words };
}

const guard = (name) => [`  if (${name}) {`, '    return null;', '  }'];
const routine = (name) => [`function ${name}() {`, ...guard(name), '  done();', '}', ''];

/** Three writers add blocks of code, most of whose lines are alike. */
async function codeStory(dice: Dice) {
  const ending = dice.pick(['\n', '\r\n']);
  let lines = ['x', 'y', 'z'].flatMap(routine).map((code) => ({ code, by: 'nobody' }));
  const without = (writer = '') => lines.map(({ code, by }) => (by === writer ? '' : code + ending)).join('');
  const r = new Review({ f: without() });
  for (const [step, by] of Array.from({ length: 4 }, () => dice.pick(['a', 'b', 'you']))
    .toSpliced(dice.below(5), 0, 'a')
    .entries()) {
    const [block, below] = dice.pick([
      [routine, /^function/],
      [guard, /^ {2}(if|done)/],
    ]);
    const places = lines.flatMap((line, at) => (line.by === 'nobody' && below.test(line.code) ? at : []));
    lines = lines.toSpliced(dice.pick(places), 0, ...block(`${by}${step}`).map((code) => ({ code, by })));
    await (by === 'you' ? r.save('f', without()) : r.edit(by, 'f', without()));
  }
  return { r, without };
}

onPosix('hunks in random stories', function () {
  this.timeout(60_000);
  for (let number = seed; number < seed + numRuns; number++) {
    const form = formOf(number);

    it(`${number}: undone in any order, they leave the file as the session found it`, async () => {
      const dice = new Dice(number);
      const { r, found } = await story(dice, form);
      for (let count; (count = (await r.hunks('a')).length) > 0;) {
        await r.undoHunk('a', dice.below(count));
        assert.equal((await r.hunks('a')).length, count - 1);
      }
      assert.equal(r.onDisk('f'), fileOf(found, form));
    });

    it(`${number}: they do so too if the session converts the line endings`, async () => {
      const dice = new Dice(number);
      const { r, found, now } = await story(dice, form);
      const converted = fileOf(now(), { ...form, ending: form.ending === '\n' ? '\r\n' : '\n' });
      await r.edit('a', 'f', Buffer.from(converted, 'latin1'));
      for (let count; (count = (await r.hunks('a')).length) > 0;) {
        await r.undoHunk('a', dice.below(count));
        assert.equal((await r.hunks('a')).length, count - 1);
      }
      assert.equal(r.onDisk('f'), fileOf(found, form));
    });

    it(`${number}: among lines that look alike, they take out the session's alone`, async () => {
      const dice = new Dice(number);
      const { r, without } = await codeStory(dice);
      for (let count; (count = (await r.hunks('a')).length) > 0;) await r.undoHunk('a', dice.below(count));
      assert.equal(r.onDisk('f'), without('a'));
    });

    it(`${number}: once all are kept nothing waits, and later ones are undone to what was kept`, async () => {
      const dice = new Dice(number);
      const { r, change, now } = await story(dice, form);
      for (let count; (count = (await r.hunks('a')).length) > 0;) {
        await r.keep('a', dice.below(count));
        assert.equal((await r.hunks('a')).length, count - 1);
      }
      assert.equal((await r.row('a')).waiting, false);
      const kept = fileOf(now(), form);
      for (let step = 0; step < 3; step++) await change('a');
      while ((await r.hunks('a')).length > 0) await r.undoHunk('a', 0);
      assert.equal(r.onDisk('f'), kept);
    });
  }
});
