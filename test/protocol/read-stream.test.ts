import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { MAX_MESSAGE_BYTES, MAX_PROBLEMS } from '../../src/protocol/limits';
import { locate, problemsOf } from '../../src/protocol/locate';
import { readMessages } from '../../src/protocol/read-stream';
import { search } from '../support/properties';
import { event, fileChanged, observe, read, text, TYPES, validate } from './examples';

const sample = (id: string) => observe(fileChanged({ after: text('é 😀 {"') }, { id }));
const line = (id: string) => JSON.stringify(sample(id));
const pretty = (id: string) => JSON.stringify(sample(id), null, 2);
const seeded = search({ seed: 20260131, numRuns: 300 });

/** Each message as its line and its event's id, or its first rule. */
async function summary(...chunks: (string | Uint8Array)[]) {
  const messages = await read(
    chunks.map((chunk) => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk)),
  );
  return messages.map(({ line, verdict }) => {
    if (verdict.kind === 'invalid') return `${line} ${verdict.problems[0]?.rule}`;
    return `${line} ${verdict.kind === 'event' ? verdict.event.id : 'other'}`;
  });
}
const withoutLines = (entries: string[]) => entries.map((entry) => entry.split(' ')[1]);

describe('readMessages', function () {
  this.timeout(120_000);

  it('reads the same with a BOM, CRLF, blank lines and no last newline', async () => {
    assert.deepEqual(await summary(`\uFEFF${line('a')}\r\n\r\n \t\r\n${line('b')}`), ['1 a', '4 b']);
    assert.deepEqual(await summary('\uFEFF\r\n'), []);
  });

  it('reads pretty-printed messages, however they are laid out', async () => {
    const layouts = [
      pretty('a'),
      pretty('a').replaceAll('\n', '\r\n\r\n'),
      pretty('a').replace(/^ +/gm, ''),
      line('a').replace(',"method"', '\n,"method"'),
      JSON.stringify(observe({}), null, '\t').replace(
        '{}',
        `\n\t\t${JSON.stringify(sample('a').params.event)}`,
      ),
    ];
    for (const layout of layouts) {
      assert.deepEqual(
        withoutLines(await summary(`${layout}\n${line('b')}\n${layout}`)),
        ['a', 'b', 'a'],
        layout,
      );
    }
  });

  it('loses no neighbour of a line that is cut off at any byte', async () => {
    const whole = Buffer.from(line('x'));
    for (let end = 1; end < whole.length; end++) {
      const cut = whole.subarray(0, end);
      assert.deepEqual(
        await summary(`${line('a')}\n`, cut, `\n${line('b')}\n`, cut),
        ['1 a', '2 cut-off', '3 b', '4 cut-off'],
        `${cut}`,
      );
      assert.deepEqual(
        await summary(cut, `\n  ${line('a')}\n  ${line('b')}`),
        ['1 cut-off', '2 a', '3 b'],
        `${cut}`,
      );
    }
  });

  it('loses no neighbour of a pretty-printed message that is cut off at any line', async () => {
    const lines = pretty('x').split('\n');
    for (let end = 2; end < lines.length; end++) {
      for (const next of [line('a'), pretty('a')]) {
        assert.deepEqual(await summary(`${lines.slice(0, end).join('\n')}\n${next}`), [
          '1 cut-off',
          `${end + 1} a`,
        ]);
      }
    }
  });

  it('reports a broken pretty-printed message once', async () => {
    for (const [from, to] of [
      ['"draft",', '"draft"'],
      ['"params"', '"params'],
      ['true,', 'true}}},'],
    ] as const) {
      assert.deepEqual(withoutLines(await summary(`${pretty('x').replace(from, to)}\n${pretty('a')}`)), [
        'invalid-json',
        'a',
      ]);
    }
  });

  it('names a JSON array, UTF-16 and bytes that are not UTF-8', async () => {
    const items = `${line('a')},\n${line('b')}`;
    for (const array of [
      `[${line('a')}]`,
      `[\n${items}\n]`,
      `[${items}]`,
      `[\n${line('a')}\n]`,
      JSON.stringify([sample('a')], null, 2),
    ]) {
      assert.deepEqual(await summary(array), ['1 json-array'], array);
    }
    for (const mark of ['\uFEFF', '']) {
      const wide = Buffer.from(`${mark}${pretty('a')}\r\n${line('b')}\r\n`, 'utf16le');
      for (const bytes of [wide, Buffer.from(wide).swap16()]) {
        const messages = await read([bytes]);
        assert.equal(messages.length, 1);
        assert.match(JSON.stringify(messages[0]?.verdict), /UTF-16/);
      }
    }
    for (const form of [line, pretty]) {
      assert.deepEqual(
        withoutLines(await summary(Buffer.from(form('x').replace('😀', ''), 'latin1'), `\n${line('a')}`)),
        ['not-utf8', 'a'],
      );
    }
  });

  it('yields a complete line before it asks for more', async () => {
    function* once(input: string) {
      yield Buffer.from(input);
      throw new Error('asked for more');
    }
    assert.equal((await readMessages(once(`{"a":\n${line('a')}\n`)).next()).value.length, 2);
    assert.equal((await readMessages(once(`{\n${line('a')}\n`)).next()).value.length, 2);
    assert.equal((await readMessages(once('{"a":\n'), { linesOnly: true }).next()).value.length, 1);
  });

  it('keeps the limit on size to the byte, and goes on', async () => {
    const padded = (message: string, size: number) =>
      message.replace('é', 'é' + 'x'.repeat(size - Buffer.byteLength(message)));
    assert.deepEqual(await summary(padded(line('a'), MAX_MESSAGE_BYTES), '\r\n'), ['1 a']);
    for (const form of [line, pretty]) {
      assert.deepEqual(
        withoutLines(await summary(padded(form('a'), MAX_MESSAGE_BYTES + 1), `\n${line('b')}`)),
        ['too-large', 'b'],
      );
    }
  });

  it('refuses an endless line as soon as it passes the limit', async () => {
    const chunk = Buffer.alloc(2 ** 20, 'x');
    let sent = 0;
    function* endless() {
      for (;;) yield ((sent += chunk.length), chunk);
    }
    assert.match(JSON.stringify((await readMessages(endless()).next()).value), /limit of 64 MiB/);
    assert.equal(sent, MAX_MESSAGE_BYTES + chunk.length);
  });

  const edits = fc.array(
    fc.tuple(
      fc.nat(),
      fc.nat(4),
      fc.oneof(fc.constantFrom(...'{}[]",:\\\n\0x1'.split('')), fc.string({ unit: 'binary' })),
    ),
    { maxLength: 4 },
  );
  const mutated = fc
    .tuple(fc.constantFrom(...TYPES), fc.constantFrom(0, 2), edits)
    .map(([type, indent, changes]) =>
      changes.reduce(
        (bytes, [place, removed, inserted]) => {
          const start = place % bytes.length;
          return Buffer.concat([
            bytes.subarray(0, start),
            Buffer.from(inserted),
            bytes.subarray(start + removed),
          ]);
        },
        Buffer.from(JSON.stringify(observe(event(type)), null, indent)),
      ),
    );

  it('explains any mutated message, and keeps its neighbours', async () => {
    const property = fc.asyncProperty(mutated, async (bytes) => {
      const chunks = [Buffer.from(`${line('a')}\n`), bytes, Buffer.from(`\n${line('b')}\n`)];
      const ids = withoutLines(await summary(...chunks));
      assert.deepEqual([ids[0], ids.at(-1)], ['a', 'b']);
      for (const message of await read(chunks)) {
        if (message.verdict.kind !== 'invalid') continue;
        const { problems } = message.verdict;
        assert.ok(problems.length > 0 && problems.length <= MAX_PROBLEMS);
        for (const problem of problems) {
          assert.match(problem.message, /^\P{Cc}{1,500}$/u);
          assert.ok(locate(message, problem).column > 0);
        }
      }
    });
    await fc.assert(property, seeded);
  });

  it('reads the same wherever the chunks end', async () => {
    const property = fc.asyncProperty(mutated, fc.integer({ min: 1, max: 40 }), async (bytes, size) => {
      const whole = Buffer.concat([
        Buffer.from(`\uFEFF${line('a')}\r\n`),
        bytes,
        Buffer.from(`\r\n${pretty('b')}`),
      ]);
      function* throughOneBuffer() {
        const buffer = Buffer.alloc(size);
        for (let start = 0; start < whole.length; start += size)
          yield buffer.subarray(0, whole.copy(buffer, 0, start));
      }
      assert.deepEqual(await read(throughOneBuffer()), await read([whole]));
    });
    await fc.assert(property, seeded);
  });
});

describe('the place of a problem', () => {
  const cases = [
    ['an unknown key', '"operation"', '"opertion"', '"opertion"'],
    ['a wrong value', 'true', '"yes"', '"yes"'],
    ['the second of a repeated key', '"update"', '"update", "p\\u0061th": "b"', '"p\\u0061th"'],
    ['the object that lacks a key', /"mediaType": ?"text\/plain",/, '', '"after"'],
    ['a syntax error', 'true', 'NaN', 'NaN'],
    ['a lineage problem', '"type"', '"parentEventId":"\\u0078","type"', '"\\u0078"'],
  ] as const;
  for (const [name, from, to, token] of cases) {
    it(`is the token of ${name}`, async () => {
      for (const form of [line, pretty]) {
        const input = `\n${form('x').replace(from, to)}`.replaceAll('\n', '\r\n');
        const tokens = (await validate(input)).map(({ line, column, length }) =>
          input.split('\n')[line - 1]?.slice(column - 1, column - 1 + length),
        );
        assert.deepEqual(tokens, [token]);
      }
    });
  }

  it('is its own line in a pretty-printed message', () => {
    const problem = { pointer: '/params/protocolVersion', rule: 'invalid-value', message: '' };
    assert.deepEqual(problemsOf({ line: 10, text: pretty('a') }, [problem]), [{ ...problem, line: 14 }]);
  });
});
