import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { changesIn, put, recording } from '../recorder/recording';
import { built } from '../support/repository';
import { posixOnly } from '../support/skipping';

function installed() {
  const r = recording();
  const hook = join(r.store.bin, 'hook.js');
  put(hook, readFileSync(built('hook.js')));
  // A loaded machine must not run out of the budget.
  put(r.store.settings, '{"hookBudgetMs": 20000, "secretPatterns": ["*.token"]}');

  /** Every run has to be silent and exit 0, whatever else the test asks. */
  async function run(feed, prefix = []) {
    const [program, ...args] = [...prefix, process.execPath, hook, 'claude-code'];
    const child = spawn(program, args, { env: {} });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    child.stdin.on('error', () => {});
    feed(child.stdin);
    const [code] = await once(child, 'close');
    assert.deepEqual({ code, output }, { code: 0, output: '' });
  }

  const send = (event, fields, prefix) =>
    run((stdin) => stdin.end(JSON.stringify(r.payload(event, fields))), prefix);
  return { ...r, run, send };
}

describe('the built hook', () => {
  it('closes a call once when several copies run at the same time', async () => {
    const r = installed();
    const call = r.write('a.txt');
    await r.send('PreToolUse', call);
    put(r.file('a.txt'), 'one\r\n');
    await Promise.all([1, 2, 3].map(() => r.send('PostToolUse', call)));
    assert.deepEqual(changesIn(r.take()), [['exact', '<absent>', 'one\r\n']]);
    assert.deepEqual(r.faults(), []);
  });

  it("records whatever has become of its compiled code's cache", async () => {
    const r = installed();
    await r.send('Stop');
    const whole = readFileSync(r.store.hookCache);
    const zeroed = Buffer.concat([whole.subarray(0, 16)], whole.length);
    for (const bytes of [whole, whole.subarray(0, 1000), zeroed, Buffer.from('of another version')]) {
      put(r.store.hookCache, bytes);
      r.take();
      await r.send('UserPromptSubmit', { prompt: 'Go', prompt_id: randomUUID() });
      assert.deepEqual(
        r.take().map(({ type }) => type),
        ['turn.start'],
      );
    }
  });

  it('writes nothing beside itself, which would end the resident recorder', async () => {
    const r = installed();
    await r.send('Stop');
    assert.deepEqual(readdirSync(r.store.bin), ['hook.js']);
  });

  it('survives garbage', async () => {
    const r = installed();
    for (const garbage of ['', 'null', Buffer.from([0xff, 0, 0xfe])])
      await r.run((stdin) => stdin.end(garbage));
    assert.deepEqual([r.faults().length, r.take()], [3, []]);
  });

  it('gives up on an input that never ends', async () => {
    const r = installed();
    put(r.store.settings, '{"hookBudgetMs": 100}');
    await r.run((stdin) => stdin.write('{'));
    assert.match(r.faults().join(), /time budget of 100 ms/);
  });

  posixOnly('reads its input as a stream on a Node that lacks the pipe binding', async () => {
    const r = installed();
    put(r.file('preload.js'), 'delete process.binding;');
    const prefix = ['/usr/bin/env', `NODE_OPTIONS=--require "${r.file('preload.js')}"`];
    await r.send('Stop', {}, prefix);
    assert.equal(r.take()[0].type, 'turn.end');
    put(r.store.settings, '{"hookBudgetMs": 100}');
    await r.run((stdin) => stdin.write('{'), prefix);
    assert.match(r.faults().join(), /time budget of 100 ms/);
  });

  it('does not bring back a store that is removed while it runs', async () => {
    const r = installed();
    // Only a hook that has started can take more than a pipe holds.
    await r.run((stdin) =>
      stdin.write(' '.repeat(4 * 1024 * 1024), () => {
        rmSync(r.store.root, { recursive: true });
        stdin.end(JSON.stringify(r.payload('PreToolUse', r.write('a.txt'))));
      }),
    );
    assert.equal(existsSync(r.store.root), false);
  });

  posixOnly('survives a disk that takes no more bytes, and records the change once it does', async () => {
    const r = installed();
    const limitedTo = (blocks) => ['/bin/sh', '-c', `ulimit -f ${blocks}; exec "$@"`, 'sh'];
    await r.send('SessionStart', { source: 'startup' }, limitedTo(0));
    assert.deepEqual(r.take(), []);

    const call = r.write('a.txt');
    const contents = randomBytes(5000).toString('hex');
    await r.send('PreToolUse', call);
    put(r.file('a.txt'), contents);
    await r.send('PostToolUse', call, limitedTo(2));
    assert.match(r.faults().join(), /EFBIG/);
    await r.send('Stop');
    assert.deepEqual(changesIn(r.take()), [['observed', '<absent>', contents]]);
  });

  posixOnly('loads none of the modules that would slow every edit', async () => {
    const r = installed();
    const note = `fs.writeFileSync(${JSON.stringify(r.file('loaded'))}, process.moduleLoadList.join('\\n'))`;
    put(r.file('preload.js'), `const fs = require('fs'); process.on('exit', () => ${note});`);
    const call = r.write('a.txt');
    await r.send('PreToolUse', call);
    put(r.file('a.txt'), 'one\n');
    await r.send('PostToolUse', call, ['/usr/bin/env', `NODE_OPTIONS=--require "${r.file('preload.js')}"`]);
    const loaded = readFileSync(r.file('loaded'), 'utf8');
    assert.match(loaded, /^NativeModule zlib$/m);
    assert.doesNotMatch(
      loaded,
      /^NativeModule (child_process|crypto|net|perf_hooks|sqlite|timers\/promises|worker_threads)$/m,
    );
  });

  it('leaves YAML and SQLite to bundles of their own, as the extension does', () => {
    const bundles = ['hook.js', 'extension.js', 'worker.js', 'read-yaml.js', 'read-todos.js'];
    const holding = (text) => bundles.filter((name) => readFileSync(built(name), 'utf8').includes(text));
    assert.deepEqual(holding('YAMLParseError'), ['read-yaml.js']);
    assert.deepEqual(holding('sqlite3_js_posix_create_file'), ['read-todos.js']);
  });
});
