import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { declare, Events, lines } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';
import { built } from '../support/repository';
import { sandbox } from '../support/sandbox';

function recorded() {
  const box = sandbox();
  const e = new Events(box.project);
  const events = [
    e.start('main', declare({ title: 'Fix \u001b[31mit\u009b' })),
    ...e.subagent('main', 'main/kid', 'Look'),
    e.edit('main/kid', 'a.txt', 'one\r\n', 'two\r\n'),
    e.edit('main', 'b.txt', null, 'new\n'),
    e.fork('branch', 'main'),
  ];
  assert.equal(runCli(box, ['import', '-'], { input: lines(events) }).stdout, 'Recorded 6 events.\n');
  return box;
}

describe('the command line', () => {
  let box;
  before(() => (box = recorded()));

  it('lists sessions and lineages with the promised fields', () => {
    const [branch, main, kid] = cliJson(box, ['sessions']);
    assert.partialDeepStrictEqual(kid, {
      nativeId: 'kid',
      source: 'urn:example:agent',
      title: 'Look',
      root: main.id,
      parent: main.id,
      edge: 'task_spawn',
      mode: 'full',
      epochStart: null,
      legacyParent: null,
      forkedFrom: null,
      archived: false,
    });
    assert.deepEqual(
      [branch.root, branch.parent, branch.edge, branch.forkedFrom],
      [branch.id, null, null, main.id],
    );
    assert.deepEqual(cliJson(box, ['lineage', kid.id.slice(0, 7)]), [main, kid]);
  });

  it("lists a root's files with the promised fields", () => {
    const [main, kid] = cliJson(box, ['lineage', 'main']);
    const { root, files, unknown } = cliJson(box, ['files', 'kid']);
    assert.deepEqual([root, files.length, unknown], [main.id, 2, []]);
    assert.partialDeepStrictEqual(files[0], {
      path: join(box.project, 'a.txt'),
      status: 'modified',
      added: 1,
      removed: 1,
      attribution: 'exact',
      origins: [{ id: kid.id, title: 'Look', edge: 'task_spawn', deletedAt: null }],
    });
  });

  it('shows exact bytes, or says why there are none', () => {
    assert.equal(runCli(box, ['show', 'main', 'a.txt', '--before']).stdout, 'one\r\n');
    const absent = runCli(box, ['show', 'main', 'b.txt', '--before']);
    assert.deepEqual([absent.code, absent.stdout], [1, '']);
    assert.match(absent.stderr, /no such file/);
    assert.equal(runCli(box, ['show', 'branch', 'a.txt', '--after']).code, 1);
  });

  it('prints terminal escapes as text', () => {
    for (const args of [['sessions'], ['files', 'main'], ['sessions', '--json']]) {
      const { stdout } = runCli(box, args);
      assert.ok(stdout.includes('Fix \\u001b[31mit\\u009b'), stdout);
    }
  });

  it('exits 2 on wrong usage and 1 on a refusal', () => {
    const wrong = [
      ['nonsense'],
      ['files'],
      ['show', 'main', 'a.txt'],
      ['show', 'main', 'a.txt', '--before', '--after'],
      ['connect', 'nobody'],
    ];
    assert.deepEqual(
      wrong.map((args) => runCli(box, args).code),
      wrong.map(() => 2),
    );
    assert.deepEqual(
      [
        ['files', 'nobody'],
        ['import', 'missing.jsonl'],
        ['files', '--help'],
      ].map((args) => runCli(box, args).code),
      [1, 1, 0],
    );
  });

  it('reports an invalid event with its line and reason, and records those around it', () => {
    const box = sandbox();
    const e = new Events(box.project);
    const broken = e.edit('a', 'y', '1', '2', { time: 'yesterday' });
    writeFileSync(
      join(box.project, 'in.jsonl'),
      lines([e.edit('a', 'x', '1', '2'), broken, e.edit('a', 'z', '1', '2')]),
    );
    const { code, stdout, stderr } = runCli(box, ['import', 'in.jsonl']);
    assert.deepEqual([code, stdout], [1, 'Recorded 2 events, 1 invalid.\n']);
    assert.match(stderr, /^in\.jsonl:2: time: .*\n$/);
    assert.equal(cliJson(box, ['files', 'a']).files.length, 2);
  });

  it('connects on Node 20, and says there that the ledger needs Node 22', () => {
    const box = sandbox();
    // The version check is all that stands between Node 20 and a crash, so it is tried on every Node.
    const pretend = join(box.dir, 'node20.cjs');
    writeFileSync(pretend, "Object.defineProperty(process.versions, 'napi', { value: '9' });");
    const run = (...args) =>
      spawnSync(process.execPath, ['-r', pretend, built('cli.js'), ...args], {
        env: box.env,
        encoding: 'utf8',
      });
    assert.equal(run('connect', 'claude-code').status, 0);
    assert.match(readFileSync(join(box.home, '.claude', 'settings.json'), 'utf8'), /PreToolUse/);
    const { status, stderr } = run('sessions');
    assert.deepEqual([status, existsSync(box.store.ledger)], [1, false]);
    assert.match(stderr, /needs Node 22/);
  });
});
