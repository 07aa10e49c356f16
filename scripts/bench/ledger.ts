// Import, reading and size, at the usual scale and far above it.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { updateSearchIndex } from '../../src/ledger/search/indexing';
import { openContext, openService } from '../../src/service/service';
import { storeSize } from '../../src/store/leftovers';
import { built } from '../../test/support/repository';
import { sandbox } from '../../test/support/sandbox';
import { type Figure, megabytes, ms, progress } from './report';
import { conversation, edits, writeLines } from './stream';
import { median, run, timed } from './timing';

const PEAK = `process.on('exit', () => require('fs').writeFileSync(__filename + '.kib', String(process.resourceUsage().maxRSS)));`;

/** Imports with the built command line into a new store. */
export function imported(stream: string) {
  const box = sandbox();
  const probe = join(box.dir, 'peak.cjs');
  writeFileSync(probe, PEAK);
  const args = ['--require', probe, built('cli.js'), 'import', stream];
  const time = timed(() => run(process.execPath, args, { env: box.env }));
  return { box, time, memory: Number(readFileSync(`${probe}.kib`, 'utf8')) * 1024 };
}

function bareImport(stream: string) {
  const { dir, env } = sandbox();
  const time = timed(() =>
    run(process.execPath, [join(__dirname, 'bare-import.mjs'), stream, join(dir, 'bare.db')], { env }),
  );
  rmSync(dir, { recursive: true });
  return time;
}

function importFigures(kind: string, events: (count: number) => Iterable<string>) {
  const { dir } = sandbox();
  const [usual, large] = [100_000, 1_000_000].map((count) => {
    progress(`importing ${count} events: ${kind}`);
    const stream = writeLines(join(dir, 'stream'), events(count));
    const rounds = Array.from({ length: count > 100_000 ? 1 : 3 }, () => ({
      ...imported(stream),
      bare: bareImport(stream),
    }));
    const [time, bare, memory] = ['time', 'bare', 'memory'].map((name) =>
      median(rounds.map((round) => round[name])),
    );
    return { count, time, bare, memory, box: rounds[0].box, bytes: statSync(stream).size / count };
  });
  rmSync(dir, { recursive: true });
  const rate = (count, time) => `${Math.round((count / time) * 1000).toLocaleString('en')}/s`;
  const figures: Figure[] = [
    ...[usual, large].map(({ count, time, bare, bytes }) => ({
      what: `Import rate, ${kind}, ${count.toLocaleString('en')} events of ${Math.round(bytes)} bytes`,
      ratio: bare / time,
      atLeast: 0.2,
      from: `${rate(count, time)} / ${rate(count, bare)}`,
    })),
    {
      what: `Import time, ${kind}, ten times the events`,
      ratio: large.time / usual.time,
      atMost: 12,
      from: `${ms(large.time)} / ${ms(usual.time)}`,
    },
    {
      what: `Import memory, ${kind}, ten times the events`,
      ratio: large.memory / usual.memory,
      atMost: 1.5,
      from: `${megabytes(large.memory)} / ${megabytes(usual.memory)}`,
    },
  ];
  return { figures, largeStore: large.box.store };
}

/** Each on a service that has just been opened, so that nothing is remembered. */
async function readOnce(store) {
  const start = performance.now();
  const api = openService(store);
  assert.deepEqual((await api.sync()).warnings, []);
  const activation = performance.now() - start;
  let files;
  const times = {
    'Activation (open the ledger and sync)': activation,
    "One root's files": timed(() => ({ files } = api.files('session-50'))),
    'Opening a diff': timed(() => [files[3].beforeKey, files[3].afterKey].map((key) => api.fileState(key))),
    'Listing roots': timed(() => assert.equal(api.roots({ folders: ['/work'], limit: 20 }).roots.length, 20)),
    'Listing roots of a new workspace': timed(() =>
      assert.deepEqual(api.roots({ folders: ['/new'], limit: 20 }).roots, []),
    ),
  };
  api.close();
  return times;
}

async function readFigures(largeStore): Promise<Figure[]> {
  progress('reading');
  const { store } = imported(writeLines(join(sandbox().dir, 'stream'), edits(10_000))).box;
  // An import leaves most of its indexing to later syncs, which each do a slice of it.
  const [activation] = await compareReads(store, largeStore);
  for (const each of [store, largeStore]) {
    const { ledger } = openContext(each);
    updateSearchIndex(ledger);
    ledger.close();
  }
  return [
    { ...activation, what: `${activation.what}, while the import is being indexed` },
    ...(await compareReads(store, largeStore)),
  ];
}

async function compareReads(store, largeStore): Promise<Figure[]> {
  const rounds = [];
  for (let round = 0; round < 31; round++) rounds.push([await readOnce(store), await readOnce(largeStore)]);
  return Object.keys(rounds[0][0]).map((name) => {
    const [small, large] = [0, 1].map((side) => median(rounds.map((round) => round[side][name])));
    return {
      what: `${name}, 1,000,000 receipts against 10,000`,
      ratio: large / small,
      atMost: 1.5,
      from: `${ms(large)} / ${ms(small)}`,
    };
  });
}

function sizeFigure(count: number): Figure {
  progress(`storing ${count} versions`);
  const shape = { bytes: 100_000, editsPerSession: count, filesPerSession: 1 };
  let raw = 0;
  function* counting() {
    for (const line of edits(count, shape)) {
      raw += JSON.parse(line).params.event.changes[0].after.text.length;
      yield line;
    }
  }
  const stream = writeLines(join(sandbox().dir, 'stream'), counting());
  const size = storeSize(imported(stream).box.store);
  rmSync(stream);
  const what = `Store after ${count.toLocaleString('en')} one-line edits to a 100 KB file`;
  return { what, ratio: size / raw, atMost: 0.05, from: `${megabytes(size)} / ${megabytes(raw)}` };
}

export const benchImport = () => importFigures('conversations', conversation).figures;

export async function benchLedger() {
  const { figures, largeStore } = importFigures('only changes', edits);
  return [...figures, ...(await readFigures(largeStore))];
}

export const benchSize = () => [1000, 10_000].map(sizeFigure);
