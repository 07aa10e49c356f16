import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { marked } from 'marked';
import { codeSpan } from '../../../src/changes/log/code-span';
import { folderReplacer } from '../../../src/changes/log/local-paths';
import { declare, Story } from '../../ledger/story';
import { search } from '../../support/properties';

const PIECES = [
  ...[
    '`',
    '``',
    '```',
    '`'.repeat(90),
    '~~~',
    '\\',
    '\\`',
    '\n',
    '\n\n',
    '\r',
    '\t',
    '    ',
    ' ',
    '\u2028',
    '\u001b',
  ],
  ...[
    '# ',
    '===',
    '---',
    '> ',
    '- [ ] ',
    '1. ',
    '|',
    '\n|-|-|\n',
    '*',
    '**',
    '_',
    '$x$',
    ':smile:',
    '&amp;',
    '[^1]',
  ],
  ...[
    '<img src=x>',
    '</details>',
    '<!--',
    '[a](http://b.example)',
    '![a](b)',
    '[a]: b',
    'www.b.example',
    'a@b.example',
  ],
  ...['@octocat', '#12', 'fixes #12', 'Closes: o/r#3', 'resolved GH-4', 'fix', 'word', '😀'],
];

const hostile = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 9 }, fc.string()), {
    minLength: 1,
    maxLength: 12,
  })
  .map((pieces) => pieces.join(''));

/** Every token of the parsed Markdown, with the text of all that is not code. */
function outline(markdown) {
  const tokens = [];
  marked.walkTokens(marked.lexer(markdown, { gfm: true }), (token) => {
    const isLeaf = token.type !== 'codespan' && !token.tokens && !token.items;
    tokens.push(isLeaf ? `${token.type} ${token.raw}` : token.type);
  });
  return tokens;
}

describe('the summary for a pull request', () => {
  it('parses to the same elements, whatever its prompts, title, agent, commands and paths hold', async () => {
    const s = new Story();
    let count = 0;
    async function summaryOf([title, agent, prompt, command, path]) {
      const [who, turn] = [`s${++count}`, { turn: { id: 't' } }];
      await s.import(
        s.start(who, { harness: { name: `a${agent}`, version: '1' }, ...declare({ title: `t${title}` }) }),
        s.prompt(who, prompt || ' ', turn),
        s.result(who, 'c', 'Bash', { command: command || ' ' }, turn),
        s.edit(who, `/work/${path.replace(/[/.]/g, '')}${count}`, null, 'a\n', turn),
      );
      return s.api.logAsMarkdown(who, '/home/me');
    }
    const harmless = outline(await summaryOf(['a', 'b', 'c', 'd', 'e']));
    assert.equal(harmless.filter((token) => token === 'codespan').length, 5);

    await fc.assert(
      fc.asyncProperty(fc.tuple(hostile, hostile, hostile, hostile, hostile), async (texts) => {
        const summary = await summaryOf(texts);
        assert.deepEqual(outline(summary), harmless);
        // As the message of a commit, it is not read as Markdown.
        assert.doesNotMatch(summary, /\b(fixes|closes|resolved):?\s+(#|o\/r#|GH-)\d/i);
      }),
      search({ seed: 15, numRuns: 150 }),
    );
  });

  it('keeps the words of a text', async () => {
    await fc.assert(
      fc.property(hostile, (text) => {
        const [{ tokens }] = marked.lexer(codeSpan(text, Infinity), { gfm: true });
        const words = (each) => each.replace(/[\s\p{Cc}\u200b\ufffd]/gu, '');
        assert.deepEqual(
          tokens.map((token) => [token.type, words(token.text)]),
          [['codespan', words(text)]],
        );
      }),
      search({ seed: 15, numRuns: 2000 }),
    );
  });

  it('stays short for a long session, and counts what it leaves out', async () => {
    const s = new Story();
    const events = Array.from({ length: 100 }, (_, at) => {
      const turn = { turn: { id: `t${at}` } };
      return [
        s.prompt('a', 'word '.repeat(1000), turn),
        s.result('a', `c${at}`, 'Bash', { command: 'x'.repeat(5000) }, turn),
        s.edit('a', `/work/${'deep/'.repeat(100)}f${at}`, null, 'a\n', turn),
      ];
    });
    await s.import(...events);
    const summary = s.api.logAsMarkdown('a', '/home/me');
    assert.deepEqual(summary.match(/^(And .*|100 .*|<details>.*)/gm), [
      '100 prompts, 100 files +100 -0.',
      'And 80 more prompts.',
      '<details><summary>100 files</summary>',
      'And 70 more files.',
      '<details><summary>100 commands</summary>',
      'And 70 more commands.',
    ]);
    assert.match(summary, /^- `…[dep/]+f0` \+1/m);
    assert.ok(summary.length < 20_000);
  });

  for (const cwd of ['/', '/home', '/home/me', '/home/me/app'])
    it(`does not name the home folder of a session that ran in ${cwd}`, async () => {
      const s = new Story(cwd);
      await s.import(
        s.prompt('a', `${'Read '.repeat(14)}/home/me/app/f and /home/me/notes`),
        s.edit('a', '/home/me/app/f', null, 'a\n'),
        s.edit('a', '/home/me/.profile', null, 'a\n'),
      );
      assert.doesNotMatch(s.api.logAsMarkdown('a', '/home/me'), /\/ho|\bme\b/);
    });
});

describe('hiding local folders in a text', () => {
  const hide = folderReplacer(
    new Map([
      ['/home/me', '~'],
      ['/home/me/app', '.'],
      ['/work', '.'],
      ['C:\\Users\\Jo Ng', '~'],
      ['C:\\Users\\Jo Ng\\app (2)', '.'],
    ]),
  );
  for (const [text, hidden] of [
    ['cd /home/me/app && cat "/home/me/app/src/a.ts"', 'cd . && cat "src/a.ts"'],
    ['ls /home/me/app/ /home/me/app/* /home/me/app2 /home/me.', 'ls ./ ./* ~/app2 ~.'],
    ['cc -I/home/me/app/include', 'cc -I./include'],
    ['/home/meg /work/a https://b.example/work/a', '/home/meg a https://b.example/work/a'],
    ['type c:\\users\\jo ng\\app (2)\\a.txt', 'type a.txt'],
    ['C:/Users/Jo%20Ng/a /c/Users/Jo\\ Ng/b C:\\\\Users\\\\Jo Ng', '~/a ~/b ~'],
    ['Look at /home/m…', 'Look at …'],
  ])
    it(text, () => assert.equal(hide(text), hidden));
});
