import assert from 'node:assert/strict';
import { layoutSources } from '../../src/text/layout';

/** For each line after the change, the line before it whose words it has, or `-`. */
function sources(before, after) {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const found = layoutSources(old, now);
  return now.map((_, at) => found.get(at)?.[0] ?? '-').join(' ');
}

describe('a change of layout', () => {
  const cases = {
    spacing: ['a=f(1,2)', '\ta = f( 1, 2 )', '0'],
    quotes: ["say('hi')", 'say(`hi`)', '0'],
    'a semicolon': ['go()', 'go();', '0'],
    'a trailing comma before a new entry': ['"a": 1', '"a": 1,\n"b": 2', '0 -'],
    'a broken line': ['f(a, b)', 'f(\n  a,\n  b,\n)', '0 0 0 0'],
    'joined lines': ['f(\nlongest,\nb,\n)', 'f(longest, b)', '1'],
    'a brace on its own line': ['if (x) {\ngo()\n}', 'if (x)\n{\n  go()\n}', '0 0 1 -'],
    'sorted imports': [
      "import b from 'b'\nimport a from 'a'",
      'import a from "a";\nimport b from "b";',
      '1 0',
    ],
    'a changed word': ['f(a, b)', 'f(a, c)', '-'],
    'a dropped end': ['x = a + b', 'x = a', '-'],
    'a comma between words': ['f(a, b)', 'f(a b)', '-'],
    'joined words': ['a b', 'ab', '-'],
  };
  for (const [name, [before, after, expected]] of Object.entries(cases))
    it(`is told from new words in ${name}`, () => assert.equal(sources(before, after), expected));
});
