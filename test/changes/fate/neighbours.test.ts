/** Every pair of small edits to a short file, so that each kind of edit meets each other kind on either side. */
import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Checkout } from './checkout';

const COMMITTED = ['one', 'two', '}', 'four'];
const SHAPES = [
  { removed: 0, added: 1 },
  { removed: 1, added: 0 },
  { removed: 1, added: 1 },
  { removed: 2, added: 0 },
  { removed: 2, added: 1 },
];

const textOf = (lines) => lines.map((line) => `${line}\n`).join('');

/** Each edit that removes only committed lines. It adds the editor's name as a line. */
const editsOf = (lines, who) =>
  [...lines.keys(), lines.length].flatMap((at) =>
    SHAPES.filter(
      ({ removed }) =>
        lines.slice(at, at + removed).filter((line) => COMMITTED.includes(line)).length === removed,
    ).map(({ removed, added }) => ({
      who,
      lines: lines.toSpliced(at, removed, ...(added ? [who] : [])),
      at,
      removed,
      added,
      counts: `${who} +${added} -${removed}`,
    })),
  );

const pairsOf = (first, second) =>
  editsOf(COMMITTED, first).flatMap((edit) => editsOf(edit.lines, second).map((next) => [edit, next]));

/** Such a removal passes to the person, because nothing shows that it was not discarded first. */
const isInsidePersonsRemoval = ([first, second]) =>
  second.who === 'you' && first.added === 0 && second.at < first.at && first.at < second.at + second.removed;

onPosix('two edits near each other', () => {
  for (const [first, second] of [
    ['you', 'a'],
    ['a', 'you'],
    ['a', 'b'],
  ]) {
    it(`keep their owners and fates: ${first}, then ${second}`, async () => {
      const stories = pairsOf(first, second)
        .filter((edits) => !isInsidePersonsRemoval(edits))
        .map((edits) => ({ edits, name: edits.map(({ lines }) => lines.join(' ')).join(', then ') }));
      const byName = (valueOf) =>
        Object.fromEntries(stories.map(({ name, edits }) => [name, valueOf(edits)]));
      const c = new Checkout(byName(() => textOf(COMMITTED)));
      for (const { name, edits } of stories)
        for (const { who, lines } of edits)
          await (who === 'you' ? put(c.file(name), textOf(lines)) : c.edit(who, name, textOf(lines)));

      assert.deepEqual(
        await c.status(),
        byName((edits) =>
          edits
            .map(({ counts }) => counts)
            .sort()
            .join(', '),
        ),
      );
      const fatesOtherThan = (fate) =>
        c
          .json(['files', 'a'])
          .files.filter((file) => file.fate !== fate)
          .map((file) => `${file.path} is ${file.fate}`);
      assert.deepEqual(fatesOtherThan('pending'), []);
      c.run(COMMIT);
      assert.deepEqual(fatesOtherThan('committed'), []);
    });
  }
});
