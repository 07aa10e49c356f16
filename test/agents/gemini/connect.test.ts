import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../../recorder/recording';
import { cliJson, runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import { onPosix } from '../../support/skipping';

const hooksIn = (home) =>
  JSON.parse(
    readFileSync(join(home, '.gemini', 'extensions', 'agent-lineage', 'hooks', 'hooks.json'), 'utf8'),
  ).hooks;

const withEnv = (box, env) => ({ ...box, env: { ...box.env, ...env } });

function succeed(box, ...args) {
  const { code, stdout, stderr } = runCli(box, args);
  assert.equal(code, 0, stderr);
  return stdout + stderr;
}

onPosix('Gemini CLI: connecting', () => {
  it('adds an extension once, and takes back exactly that', () => {
    const box = sandbox();
    const elsewhere = join(box.dir, 'elsewhere');
    const settings = join(elsewhere, '.gemini', 'settings.json');
    const text = '\uFEFF// mine\r\n{ "hooksConfig": { "enabled": false } }';
    put(settings, text);
    const moved = withEnv(box, { GEMINI_CLI_HOME: elsewhere });

    assert.match(succeed(moved, 'connect', 'gemini'), /"hooksConfig.enabled" is off/);
    const hooks = hooksIn(elsewhere);
    succeed(moved, 'connect', 'gemini');
    assert.deepEqual(hooksIn(elsewhere), hooks);
    const [
      {
        matcher,
        hooks: [{ timeout }],
      },
    ] = hooks.BeforeTool;
    assert.equal(timeout, 60_000);
    assert.deepEqual(
      ['read_file', 'write_todos', 'replace', 'mcp_files_read_file'].map((tool) =>
        new RegExp(matcher).test(tool),
      ),
      [false, false, true, true],
    );

    succeed(moved, 'disconnect', 'gemini');
    assert.deepEqual(
      [
        readdirSync(join(elsewhere, '.gemini')),
        readFileSync(settings, 'utf8'),
        existsSync(join(box.home, '.gemini')),
      ],
      [['settings.json'], text, false],
    );
  });

  it('records from an odd path, and stays silent and successful however the hook breaks', () => {
    const plain = sandbox();
    const store = join(plain.dir, `it's a "$HOME" \`é\``);
    const box = withEnv(plain, { AGENT_LINEAGE_HOME: store });
    succeed(box, 'connect', 'gemini');
    const { command } = hooksIn(box.home).SessionStart[0].hooks[0];
    function fire() {
      const payload = {
        hook_event_name: 'SessionStart',
        session_id: 'a',
        source: 'startup',
        cwd: box.project,
      };
      const input = JSON.stringify(payload) + ' '.repeat(200_000);
      const { status, stdout, stderr, error } = spawnSync('bash', ['-c', command], {
        env: box.env,
        input,
        encoding: 'utf8',
      });
      assert.deepEqual([status, stdout, stderr, error], [0, '', '', undefined]);
    }

    fire();
    assert.deepEqual(
      cliJson(box, ['sessions']).map(({ nativeId }) => nativeId),
      ['a'],
    );
    for (const launcher of ['echo no; echo no >&2; exit 2', 'exec no-such-node', 'kill -9 $$']) {
      writeFileSync(join(store, 'bin', 'hook'), launcher);
      fire();
    }
    rmSync(store, { recursive: true });
    fire();
  });

  it('refuses a store whose path Gemini would rewrite', () => {
    const box = sandbox();
    const { code, stderr } = runCli(withEnv(box, { AGENT_LINEAGE_HOME: join(box.dir, '$GEMINI_CWD') }), [
      'connect',
      'gemini',
    ]);
    assert.deepEqual([code, existsSync(join(box.home, '.gemini'))], [1, false]);
    assert.match(stderr, /for a variable/);
  });
});
