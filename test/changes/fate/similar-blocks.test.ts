/** Real code repeats its lines, so a diff alone cannot say which `}` belongs to whom. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { put } from '../../recorder/recording';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { Checkout } from './checkout';

const SHAPES = [
  (name) => `/**\n * ${name}\n */\nfunction ${name}() {\n  return true;\n}\n\n`,
  (name) => `/**\n * @test\n */\nfunction ${name}() {\n  setUp();\n  return true;\n}\n\n`,
];

const textOf = (blocks) => blocks.map(({ text }) => text).join('');

const insertions = fc.array(
  fc.record({ who: fc.constantFrom('a', 'b', 'c'), at: fc.nat(6), shape: fc.nat(1) }),
  {
    minLength: 2,
    maxLength: 4,
  },
);

onPosix('among blocks that look alike', function () {
  this.timeout(120_000);

  it("a session's pending diff is its whole blocks, also after another's are committed or discarded by hand", () =>
    fc.assert(
      fc.asyncProperty(insertions, fc.constantFrom('commit', 'discard'), async (steps, ending) => {
        let blocks = [0, 1].map((shape) => ({ who: 'base', text: SHAPES[shape](`old${shape}`) }));
        const c = new Checkout({ f: `// top\n${textOf(blocks)}` });
        const fileWith = (some) => `// top\n// mine\n${textOf(some)}`;
        put(c.file('f'), fileWith(blocks));
        for (const [number, { who, at, shape }] of steps.entries()) {
          blocks.splice(at % (blocks.length + 1), 0, { who, text: SHAPES[shape](`${who}${number}`) });
          await c.edit(who, 'f', fileWith(blocks));
        }
        const expectPending = async (sessions) => {
          for (const who of sessions) {
            const expected = fileWith(blocks.filter((block) => block.who !== who));
            assert.equal(await c.leftSide(who), expected.trimEnd().replaceAll('\n', ' '), who);
          }
        };
        const [first, ...others] = new Set(steps.map(({ who }) => who));
        await expectPending([first, ...others]);

        if (ending === 'discard') blocks = blocks.filter(({ who }) => who !== first);
        else {
          put(c.file('f'), `// top\n${textOf(blocks.filter(({ who }) => !others.includes(who)))}`);
          c.run('git commit -qam part');
        }
        put(c.file('f'), fileWith(blocks));
        assert.equal(await c.fate(first), ending === 'commit' ? 'committed' : 'undone');
        await expectPending(others);
      }),
      search({ seed: 20261231, numRuns: 20 }),
    ));
});
