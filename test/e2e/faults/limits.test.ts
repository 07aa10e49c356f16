import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { lines } from '../../ledger/story';
import { servingHttp } from '../../receivers/sending';
import { built } from '../../support/repository';
import { Bench, noise, numbered, receiptsIn } from './support/bench';
import { rounds, Tally } from './support/tally';

const MIB = 2 ** 20;

/** Its programs have a capped heap, and must stay under a cap on all their memory. Mocha's timeout caps the time. */
class CappedBench extends Bench {
  private peaks = join(this.box.dir, 'peaks');

  constructor(
    heapMiB: number,
    private allMiB: number,
  ) {
    super();
    const preload = JSON.stringify(join(__dirname, 'support', 'peak-memory.cjs'));
    const NODE_OPTIONS = `--max-old-space-size=${heapMiB} --require ${preload}`;
    Object.assign(this.box.env, { NODE_OPTIONS, PEAKS: this.peaks });
  }

  peak(): string {
    const peak = Math.max(...readFileSync(this.peaks, 'utf8').split('\n').map(Number)) / 1024;
    assert.ok(peak > 0 && peak < this.allMiB, `${peak} MiB`);
    return `peak ${peak.toFixed(0)} MiB`;
  }

  /** The creation of a file, with `padding` as the JSON text of a member that we do not read. */
  padded(name: string, padding: (restBytes: number) => string): string {
    const [head, tail] = JSON.stringify({ ...this.creations('a', [name])[0], native: '|' }).split('"|"');
    return `${head}${padding(Buffer.byteLength(head + tail))}${tail}\n`;
  }
}

const MESSAGE_LIMITS = [
  {
    name: 'message of 64 MiB',
    limit: 64 * MIB,
    refusal: /:1: the message is larger than the limit of 64 MiB/,
    padding: (bytes: number) => (rest: number) => `"${'x'.repeat(bytes - rest - 2)}"`,
  },
  {
    name: 'message 256 levels deep',
    limit: 256,
    refusal: /:1: the message is nested deeper than the limit of 256 levels/,
    padding: (levels: number) => () => '['.repeat(levels - 1) + ']'.repeat(levels - 1),
  },
];

describe('at the limit and just over it', () => {
  for (const { name, limit, refusal, padding } of MESSAGE_LIMITS) {
    it(`a ${name} is recorded, and one more is refused by name`, async () => {
      const [b, tally] = [new CappedBench(256, 1024), new Tally(`Limit: ${name}`)];
      for (const args of [
        ['import', '-'],
        ['serve', '--stdio'],
      ]) {
        const input = b.padded('over', padding(limit + 1)) + b.padded(args[0], padding(limit));
        const { code, stderr } = await b.run([process.execPath, built('cli.js'), ...args], input);
        assert.equal(code, args[0] === 'import' ? 1 : 0);
        assert.match(stderr, refusal);
      }
      const found = await b.recorded({ warning: /^1 live event was rejected/ });
      tally.expect(['import', 'serve'], found);
      assert.equal(found.length, 2);
      tally.finish(`2 at it, 2 over; ${b.peak()}`);
    });
  }

  it('a file of many short invalid lines is reported line by line in a small heap', async () => {
    const b = new CappedBench(64, 512);
    const count = 60_000;
    writeFileSync(b.box.file('short.jsonl'), '{}\n'.repeat(count));
    const validated = await b.cli('validate', b.box.file('short.jsonl'));
    assert.match(validated.stdout.slice(-100), /\n60000 messages, 240000 problems\.\n$/);
    const imported = await b.cli('import', b.box.file('short.jsonl'));
    assert.equal(imported.stdout, `Recorded 0 events, ${count} invalid.\n`);
    assert.ok(imported.stderr.slice(-1000).includes(`short.jsonl:${count}: `));
    assert.deepEqual([validated.code, imported.code], [1, 1]);
    b.peak();
  });

  it('an upload of 32 MiB is taken, and one byte more is refused by name', async () => {
    const [b, tally] = [new CappedBench(64, 512), new Tally('Limit: upload of 32 MiB')];
    const { upload, post, child, ended } = await servingHttp(b.box);
    const over = await upload(Buffer.alloc(32 * MIB + 1));
    assert.deepEqual([over.status, over.json.error], [413, 'The upload is larger than the limit of 32 MiB.']);
    const { ref, size } = (await upload(Buffer.alloc(32 * MIB))).json;
    assert.equal(size, 32 * MIB);
    const [event] = b.creations('a', ['uploaded']);
    event.changes[0].after = {
      id: 'p',
      kind: 'attachment',
      mediaType: 'image/png',
      selection: 'body',
      body: { ref },
    };
    assert.equal((await post(event)).status, 204);
    child.kill();
    await ended;
    assert.match((await b.cli('show', 'a', 'uploaded', '--after')).stderr, /over the size limit/);
    tally.expect(['uploaded'], await b.recorded());
    tally.finish(`1 at it, 1 over; ${b.peak()}`);
  });

  it('a file of 16 MiB is stored, and with one byte more gets a receipt without contents', async () => {
    const [b, tally] = [new CappedBench(256, 1024), new Tally('Limit: stored file of 16 MiB')];
    // Contents that compress keep the quick run quick.
    const [before, after] = [1, 2].map(() => noise(rounds(MIB / 4, 16 * MIB)).repeat(rounds(64, 1)));
    writeFileSync(b.box.file('at'), before);
    await b.edit('at', after);
    await b.edit('over', `${after}x`);
    const contents = { 'imported-at': after, 'imported-over': `${after}x` };
    await b.quietly('import', b.stream(b.creations('s2', Object.keys(contents), (name) => contents[name])));
    await b.nextStart((api, ledger) => {
      const shown = (session, name, side) =>
        Buffer.from(api.show(session, [b.box.file(name)], side)).toString();
      assert.ok(shown('s1', 'at', 'before') === before && shown('s1', 'at', 'after') === after);
      assert.ok(shown('s2', 'imported-at', 'after') === after);
      assert.throws(() => shown('s1', 'over', 'after'), /over the size limit/);
      assert.throws(() => shown('s2', 'imported-over', 'after'), /over the size limit/);
      tally.expect(['at', 'over', ...Object.keys(contents)], receiptsIn(ledger));
    });
    tally.finish(`2 at it, 2 over; ${b.peak()}`);
  });

  it('a stream may be of any length, also past a line that is longer than all the memory', async () => {
    const [b, tally] = [new CappedBench(96, 400), new Tally('Limit: none on a stream')];
    const [names, lineMiB] = [numbered('f', rounds(2000, 100_000)), rounds(400, 2048)];
    function* stream() {
      const piece = Buffer.alloc(MIB, 'x');
      for (let sent = 0; sent < lineMiB; sent++) yield piece;
      yield '\n';
      for (let start = 0; start < names.length; start += 500)
        yield lines(b.creations(`s${start}`, names.slice(start, start + 500), () => noise(600)));
    }
    const { child, ended } = b.start([process.execPath, built('cli.js'), 'import', '-']);
    await pipeline(stream, child.stdin);
    assert.match((await ended).stderr, /^-:1: the message is larger than the limit of 64 MiB.*\n$/);
    tally.expect(names, await b.recorded());
    tally.finish(`a line of ${lineMiB} MiB, then ${names.length} events; ${b.peak()}`);
  });
});
