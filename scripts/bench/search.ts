// A search in a million receipts against the same search in ten thousand.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { updateSearchIndex } from '../../src/ledger/search/indexing';
import { apiOf, openContext, openService } from '../../src/service/service';
import { storeSize } from '../../src/store/leftovers';
import { sandbox } from '../../test/support/sandbox';
import { imported } from './ledger';
import { type Figure, megabytes, ms, progress } from './report';
import { sourceText } from './source-files';
import { edits, message, writeLines } from './stream';
import { cpuTimed, medians, timed } from './timing';

const LIMIT = 20;

/** Each query with the number of sessions that it lists, which is the same in both stores. */
const QUERIES: [what: string, query: string, results: number][] = [
  ['A rare word', 'quokka', 1],
  ['A word in no session', 'wombat', 0],
  ['A rare and a very common word', 'quokka npm', 1],
  ['A rare and a very common long word', 'quokka module', 1],
  ['A rare word and one letter', 'quokka f', 1],
  ['A very common word', 'npm', LIMIT],
  ['A very common long word', 'module', LIMIT],
  ['Three very common words, in different texts', 'module npm work', LIMIT],
  ['One letter', 'f', LIMIT],
  ['Two letters', 'pa', LIMIT],
  ['The beginning of every file name', 'file', LIMIT],
  ['The beginning of every folder name', 'packag', LIMIT],
  ['Common words that are never neighbours', 'ts/work', 0],
];

/** The sessions of `edits`, with a prompt and a command in each turn. Only the oldest session has the rare word. */
function* work(receipts: number) {
  let number = 0;
  for (const line of edits(receipts)) {
    const { session, turn, time } = JSON.parse(line).params.event;
    if (number % 10 === 0) {
      const text = sourceText(number, 200) + (number === 0 ? 'quokka' : '');
      const parts = [{ id: 'p', kind: 'text', mediaType: 'text/plain', selection: 'body', text }];
      const tool = { name: 'Bash', origin: 'native', input: { command: `npm test -- --grep case${number}` } };
      for (const members of [
        { type: 'turn.start', trigger: 'user', items: [{ id: 'm', role: 'user', parts }] },
        { type: 'tool.before', call: { id: `call-${number}` }, path: 'native', tool },
      ])
        yield message(0, session, Date.parse(time), { id: `${members.type}-${number}`, turn, ...members });
    }
    number += 1;
    yield line;
  }
}

/** No session is left in the queue, because reading those would add the same time to both sides of each ratio. */
function indexedStore(receipts: number) {
  progress(`importing and indexing ${receipts} receipts`);
  const stream = writeLines(join(sandbox().dir, 'stream'), work(receipts));
  const { box, time: importing } = imported(stream);
  rmSync(stream);
  const context = openContext(box.store);
  assert.equal(context.ledger.number('SELECT count(*) FROM receipts'), receipts);
  const indexing = timed(() => updateSearchIndex(context.ledger, Infinity, 0));
  const bytes = context.ledger.number("SELECT sum(pgsize) FROM dbstat WHERE name GLOB 'search_*'");
  apiOf(context).close();
  return { store: box.store, importing, indexing, bytes };
}

export function benchSearch(): Figure[] {
  const [small, large] = [10_000, 1_000_000].map(indexedStore);
  const services = [small, large].map(({ store }) => openService(store));
  progress('searching');
  const figures = QUERIES.map(([what, query, results]) => {
    const [inSmall, inLarge] = services.map(
      (api) => () => cpuTimed(() => assert.equal(api.search(query, LIMIT).results.length, results, query)),
    );
    const times = medians(41, { inSmall, inLarge });
    return {
      what: `${what} (\`${query}\`), 1,000,000 receipts against 10,000`,
      ratio: times.inLarge / times.inSmall,
      atMost: 2,
      from: `${ms(times.inLarge)} / ${ms(times.inSmall)}`,
    };
  });
  for (const api of services) api.close();
  const size = storeSize(large.store);
  return [
    ...figures,
    {
      what: 'Indexing everything, against importing it',
      ratio: large.indexing / large.importing,
      from: `${ms(large.indexing)} / ${ms(large.importing)}`,
    },
    {
      what: 'The index, against the store',
      ratio: large.bytes / size,
      from: `${megabytes(large.bytes)} / ${megabytes(size)}`,
    },
  ];
}
