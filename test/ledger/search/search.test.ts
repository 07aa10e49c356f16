import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { LEFT_IN_QUEUE, queuedSessions } from '../../../src/ledger/search/indexing';
import { openService } from '../../../src/service/service';
import { findWords, wordsOf } from '../../../src/text/search-words';
import { copyOf, RELEASED } from '../../released/answers';
import { whenTestEnds } from '../../support/clean-up';
import { search } from '../../support/properties';
import { shell, shellCall } from '../contract/events';
import { at, Story } from '../story';
import { found, indexAll, whoHas } from './searching';

const HASH = '9fceb02d0ae598e95dc970b74767f19372d61af8';
const ENDED = { turn: { id: 't' }, outcome: 'completed', continuationCount: 0, items: [] };

describe('a search', () => {
  let s: Story;
  beforeEach(() => {
    s = new Story();
  });

  it('finds a session by title, prompt, command, path or commit, and names the turn', async () => {
    const [first, second] = [{ turn: { id: 'one' } }, { turn: { id: 'two' } }];
    const checkouts = [{ top: '/work', repository: '/work/.git', commits: [HASH] }];
    await s.hook(
      s.prompt('a', 'Mend the fence', first),
      s.edit('a', 'src/gate.ts', null, 'x\n', first),
      s.prompt('a', 'Now paint\n  it', second),
      s.call('a', 'c', 'Bash', { command: 'git commit -m wip' }, second),
      s.result('a', 'c', 'Bash', {}, { ...second, ...shell(9, { checkouts }) }),
      s.prompt('b', 'Something else'),
    );
    s.api.rename('a', 'Garden work');
    assert.deepEqual(
      ['garden', 'fence', 'paint', 'wip', 'gate', HASH.slice(0, 7), HASH, HASH.slice(3)].map((query) =>
        found(s, query),
      ),
      [
        ['a title null: Garden work'],
        ['a prompt 1: Mend the fence'],
        ['a prompt 2: Now paint it'],
        ['a command 2: git commit -m wip'],
        ['a path 1: /work/src/gate.ts'],
        [`a commit 2: ${HASH}`],
        [`a commit 2: ${HASH}`],
        [],
      ],
    );
  });

  it('needs every word, each in any text of one session, and shows the text with the most', async () => {
    await s.import(
      s.prompt('a', 'red'),
      s.prompt('a', 'green and blue'),
      s.edit('a', 'yellow.ts', null, 'x\n'),
      s.prompt('b', 'red'),
      s.prompt('b/kid', 'green'),
    );
    assert.deepEqual(found(s, 'red blue yellow green'), ['a prompt 2: green and blue']);
    assert.deepEqual(found(s, 'red yellow'), ['a path null: /work/yellow.ts']);
    assert.deepEqual(whoHas(s, 'green'), ['kid', 'a']);
    assert.deepEqual(whoHas(s, 'red green'), ['a']);
    assert.deepEqual(whoHas(s, 'red purple'), []);
  });

  it('finds a session by what it asked a subagent, but not by a file that it only read', async () => {
    const turn = { turn: { id: 't' } };
    await s.import(
      s.prompt('a', 'Go', turn),
      s.call('a', 'ask', 'Agent', { prompt: 'Survey the hedge' }, turn),
      ['/my notes/hedge.md', 'C:\\my notes\\hedge.md', 'src/hedge.ts'].map((path) =>
        s.call('b', path, 'Read', { path }),
      ),
    );
    assert.deepEqual(found(s, 'hedge'), ['a request 1: Survey the hedge']);
  });

  const CASES: [text: string, finds: string[], misses: string[]][] = [
    ['Fix the Authentication', ['a', 'au', 'authe', 'FIX auth', 'auth fi'], ['thentication', 'fixes']],
    [
      'see src/cli/main.test.ts',
      ['cli/main', 'main.te', 'src\\cli', 'cli/', './src/cli/main.test.ts'],
      ['src/main', 'cl/main', 'cl/', 'see/src'],
    ],
    [
      'getUserName, HTTPServer.ts and max_line_count on github',
      ['getuser', 'username', 'name', 'server.ts', 'line_count', 'max-line', 'GitHub'],
      ['sername', 'max_count'],
    ],
    ['Café Straße İstanbul Łódź', ['cafe', 'CAFÉ', 'cafe\u0301', 'strasse', 'istanbul', 'lodz'], ['cafes']],
    ['resume nai\u0308ve ΟΔΟΣ Привет', ['résumé', 'naïve', 'οδός', 'привет'], ['ve']],
    [
      '修复login页面的错误。',
      ['错', '错误', '页面的错误', 'login', '修复login', '错误 修复'],
      ['错页', '误错'],
    ],
    ['ログイン画面のバグを直す ＡＰＩ', ['バグ', 'ﾊﾞｸﾞ', '画面の', 'ログイン', 'api'], ['ハク', 'グバ']],
    ['로그인을 고쳐 แก้ไขหน้า 🚀', ['로그인', '로그인'.normalize('NFD'), 'ไข', 'หน้า', '🚀'], ['인로']],
    [
      'rm -rf near 100% of c++ "login" title',
      [
        '-rf',
        '"login',
        '"login"',
        'login*',
        'NEAR',
        'NEAR( rm rf )',
        '100%',
        'c++',
        'title:',
        '^rm',
        'rm - *',
      ],
      [
        'log*',
        'rm OR zebra',
        'rm NOT zebra',
        'terms:rm',
        'l%n',
        'l_gin',
        '*',
        '"',
        '%',
        '',
        ' ',
        '\0',
        '\ud800',
      ],
    ],
  ];
  for (const [text, finds, misses] of CASES) {
    it(`reads words as people mean them in ${text}`, async () => {
      await s.import(s.prompt('a', text));
      assert.deepEqual(
        [...finds, ...misses].filter((query) => whoHas(s, query).length > 0),
        finds,
      );
    });
  }

  it('finds through the index whatever a text holds, and fails on no query', async () => {
    const unit = fc.constantFrom(...'aAbB1 /._-"*éİßΣ修复がｶﾞก้🚀\u0301ﬁ½');
    const texts = await fc.sample(fc.string({ unit, minLength: 1, maxLength: 25 }), { seed: 1, numRuns: 40 });
    await s.import(texts.map((text, index) => s.prompt(`s${index}`, text)));
    indexAll(s);
    const queries = fc.oneof(fc.string({ unit, maxLength: 5 }), fc.string({ unit: 'binary', maxLength: 5 }));
    await fc.assert(
      fc.property(queries, (query) => {
        const words = wordsOf(query);
        const holders = texts.flatMap((text, index) =>
          words.length > 0 && findWords(text, words).size === words.length ? `s${index}` : [],
        );
        assert.deepEqual(whoHas(s, query), holders.reverse());
      }),
      search({ seed: 1, numRuns: 200 }),
    );
  });

  it('takes a pasted page as its query, and cuts a long text around the match', async () => {
    const page = Array.from({ length: 1500 }, (_, index) => `word${index}`).join(' ');
    await s.import(s.prompt('a', page));
    assert.deepEqual(whoHas(s, page), ['a']);
    const [{ text }] = s.api.search('word700', 1).results;
    assert.match(text, /^…word69\d .* word700 .*…$/);
    assert.equal(text.length, 200);
  });

  it('lists the most recently active first, however they were recorded, and says when there are more', async () => {
    const prompt = (who, time) => s.prompt(who, 'same', { time: at(time) });
    await s.import(prompt('c', 30), prompt('a', 10), prompt('e', 50), prompt('f', 50));
    indexAll(s);
    await s.import(prompt('d', 40), prompt('b', 20), s.event('turn.end', 'a', { ...ENDED, time: at(60) }));
    s.api.archive('c', true);
    assert.deepEqual(whoHas(s, 'same'), ['a', 'f', 'e', 'd', 'c', 'b']);
    assert.deepEqual(whoHas(s, 'same', 2), ['a', 'f']);
    assert.deepEqual(
      [5, 6].map((limit) => s.api.search('same', limit).more),
      [true, false],
    );
  });

  it('completes a long word, whether it has few completions or many', async () => {
    const names = Array.from({ length: 70 }, (_, index) => `s${index}`);
    await s.import(names.map((who, index) => s.prompt(who, `module${index}`)));
    assert.deepEqual(whoHas(s, 'module', 70), names.toReversed());
    assert.deepEqual(whoHas(s, 'module1'), names.filter((who) => who.startsWith('s1')).reverse());
  });

  it('reads on past sessions that have the parts of a path, but not the path', async () => {
    await s.import(
      s.prompt('real', 'src/cli/main'),
      ['a', 'b', 'c', 'd', 'e'].map((who) => s.prompt(who, 'src/cli and cli/main')),
    );
    assert.deepEqual(whoHas(s, 'src/cli/main', 1), ['real']);
  });

  it('follows what changes in an indexed session, also when its last activity stays', async () => {
    const early = { time: at(1) };
    await s.hook(s.prompt('a', 'first', { time: at(100) }), s.call('a', 'c', 'Bash', {}, early));
    const checkouts = [{ top: '/work', repository: '/work/.git', commits: [HASH] }];
    const changes: [string, () => unknown][] = [
      ['second', () => s.import(s.prompt('a', 'second', { time: at(100) }))],
      ['make', () => s.import(s.call('a', 'd', 'Bash', { command: 'make' }, early))],
      ['seen', () => s.hook(shellCall(s, 'a', [10, 20], 'x'))],
      [HASH, () => s.hook(s.result('a', 'c', 'Bash', {}, shell(2, { checkouts })))],
      ['renamed', () => s.api.rename('a', 'Renamed')],
    ];
    for (const [query, change] of changes) {
      assert.deepEqual(whoHas(s, query), []);
      await change();
      assert.deepEqual(whoHas(s, query), ['a']);
    }
    const [{ verdicts }] = s.api.disown({ session: 'a', paths: [['/work/seen']] });
    assert.deepEqual(whoHas(s, 'seen'), []);
    s.api.undoDisown(verdicts);
    assert.deepEqual(whoHas(s, 'seen'), ['a']);
  });

  it('finds both sessions of a shared change, until one disowns it', async () => {
    await s.hook(s.call('b', 'long', 'Bash', {}, shell(5)), shellCall(s, 'a', [10, 20], 'x'));
    assert.deepEqual(whoHas(s, 'seen'), ['a', 'b']);
    s.api.disown({ session: 'a', paths: [['/work/seen']] });
    assert.deepEqual(whoHas(s, 'seen'), ['b']);
  });

  it('indexes all but the newest sessions, and then writes no more', async () => {
    await s.import(Array.from({ length: 40 }, (_, index) => s.prompt(`s${index}`, 'same')));
    const waiting = () => queuedSessions(s.context.ledger).length;
    await s.api.sync();
    assert.ok(waiting() < 40);
    assert.equal(s.api.search('same', 50).results.length, 40);
    assert.equal(waiting(), LEFT_IN_QUEUE);
    const revision = s.context.ledger.revision();
    s.api.search('same', 50);
    assert.equal((await s.api.sync()).revision, revision);
  });

  it('answers when the index cannot be written', async () => {
    await s.import(Array.from({ length: 40 }, (_, index) => s.prompt(`s${index}`, 'same')));
    s.context.ledger.execute('PRAGMA query_only = ON');
    assert.equal(s.api.search('same', 50).results.length, 40);
  });

  for (const format of [1, 2, 3, 4]) {
    it(`finds the sessions that a store of format ${format} already holds`, () => {
      const api = openService(copyOf(join(RELEASED, `format-${format}`)).store);
      whenTestEnds(() => api.close());
      const titled = api.sessions().filter(({ title }) => !/^(Untitled session|Subagent)$/.test(title));
      assert.ok(titled.length > 0);
      for (const { id, title } of titled)
        assert.ok(
          api.search(title, 50).results.some(({ session }) => session.id === id),
          title,
        );
    });
  }
});
