import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { holdsPrivateKey, reportedPathTest, secretPathTest } from '../../src/capture/secrets';
import { namesIn } from '../../src/store/folder';
import { updateSettings } from '../../src/store/settings';
import { HUSH, KEY, TOKEN } from '../support/made-up-secrets';
import { onPosix } from '../support/skipping';
import { storeFilesHolding } from '../support/store-search';
import { repository, Workplace } from './workplace';

const CREDENTIAL_FILES =
  `.env .envrc prod.env .npmrc .netrc _netrc .git-credentials .aws/credentials .pypirc .pgpass
  prod.tfvars a.auto.tfvars.json terraform.tfstate terraform.tfstate.backup client_secret.json client_secret_1.apps.json
  .docker/config.json .kube/config kubeconfig service-account.json serviceAccountKey.json credentials.json secrets.yaml
  .htpasswd .vault-token .cargo/credentials.toml application_default_credentials.json id_rsa
  .secrets.toml key.properties local.settings.json .npmrc.bak secrets.yml.orig prod.tfvars~ .kube/config.old`.split(
    /\s+/,
  );

const ORDINARY_FILES =
  `env.ts src/env/index.ts vite-env.d.ts prod.env.ts credentials.ts secrets.py secrets.md main.tf
  config config.json docker/config.json .aws/config id_rsa.pub serviceaccount.yaml auth.json package.json settings.xml
  gradle.properties keyboard.ts credentials/index.ts main.tf.bak config.old`.split(/\s+/);

const assertUnseen = (w) => assert.deepEqual(storeFilesHolding(w.store, HUSH), []);

describe('which files are secrets', () => {
  it('is told by well-known names, on either system and in any case', () => {
    const isSecret = secretPathTest([], []);
    for (const spell of [
      (name) => `/app/${name}`,
      (name) => `C:\\app\\${name.replaceAll('/', '\\').toUpperCase()}`,
    ]) {
      assert.deepEqual(
        [...CREDENTIAL_FILES, ...ORDINARY_FILES].filter((name) => isSecret(spell(name))),
        CREDENTIAL_FILES,
      );
    }
  });

  it('is told by a key in any encoding', () => {
    const kubeconfig = `client-key-data: ${Buffer.from(KEY).toString('base64')}`;
    for (const bytes of [
      Buffer.from(`\uFEFF${KEY}`),
      Buffer.from(`\uFEFF${KEY}`, 'utf16le'),
      Buffer.from(kubeconfig),
    ])
      assert.ok(holdsPrivateKey(bytes));
  });

  it("reads the user's patterns in the session's folders, or in every folder if those are not known", () => {
    const paths = [
      '/app/config/a.yml',
      '/app/sub/config/a.yml',
      'config\\a.yml',
      '../config/a.yml',
      '/app/a.yml',
      '..',
    ];
    assert.deepEqual(paths.filter(reportedPathTest(['/config/*.yml'], ['/app'])), [paths[0], paths[2]]);
    assert.deepEqual(paths.filter(reportedPathTest(['/config/*.yml'], [])), paths.slice(0, 4));
    assert.deepEqual(
      ['C:\\App\\config\\a.yml', 'D:\\x\\a.token', 'C:\\app\\a.yml'].map(
        reportedPathTest(['/config/', '*.token'], ['C:\\app']),
      ),
      [true, true, false],
    );
  });

  it('gets through a path of megabytes', () => {
    for (const unit of ['a/', 'ssh_host_', '/service', '-']) {
      const path = `/${unit.repeat(2 ** 20 / unit.length)}x`;
      assert.deepEqual(
        [reportedPathTest([], [])(path), reportedPathTest(['*.token'], [])(path)],
        [false, true],
      );
    }
  });
});

onPosix('secrets that the hook sees', () => {
  it('are not copied by a command that only lists them', async () => {
    const w = new Workplace({
      ...Object.fromEntries(CREDENTIAL_FILES.map((name) => [name, HUSH])),
      plain: 'ordinary words',
    });
    w.run('git init -q --template=');
    await w.begin('a', 'Bash', { command: 'ls' });
    assertUnseen(w);
    assert.equal(storeFilesHolding(w.store, 'ordinary words').length, 1);
  });

  for (const [when, becomeSecret] of Object.entries({
    'a pattern is added': (w) => updateSettings(w.store, { secretPatterns: ['notes'] }),
    'the file is renamed to one': (w) => w.run('mv notes prod.env'),
  })) {
    it(`leave a cached snapshot when ${when}`, async () => {
      const w = repository({}, `echo ${HUSH} > notes; echo other > other; sleep 0.05`);
      await w.shell('a', 'ls');
      assert.equal(storeFilesHolding(w.store, HUSH).length, 1);
      becomeSecret(w);
      await w.shell('a', 'ls');
      assertUnseen(w);
    });
  }

  it('leave a snapshot that a release made under its own rules', async () => {
    const w = repository({}, `echo ${HUSH} > notes; echo other > other; sleep 0.05`);
    await w.shell('a', 'ls');
    const folder = join(w.store.snapshots, namesIn(w.store.snapshots)[0]);
    const manifest = join(folder, JSON.parse(readFileSync(join(folder, 'latest'), 'utf8')));
    writeFileSync(
      manifest,
      JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), secretsVersion: undefined }),
    );
    w.run('rm notes');
    await w.shell('a', 'ls');
    assertUnseen(w);
  });

  it("are masked in prompts, subagents' prompts, commands and tasks before the inbox", async () => {
    const w = repository();
    for (const secret of [TOKEN, KEY]) {
      await w.hook('a', 'UserPromptSubmit', { prompt: `Use ${secret}`, prompt_id: String(secret.length) });
      await w.shell('a', `: '${secret}'; echo x >> f`);
      await w.begin('a', 'Agent', { description: secret, prompt: `Install ${secret}` });
      const task = await w.begin('a', 'TaskCreate', { subject: secret, description: secret });
      await task.end('PostToolUse', {
        tool_response: { task: { id: String(secret.length), subject: secret } },
      });
    }
    assertUnseen(w);
    assert.deepEqual(
      (await w.receipts('a')).map(({ command }) => command),
      [": '[token withheld]'; echo x >> f", ": '[a private key and the rest are withheld]"],
    );
    assert.equal(w.api.sessions()[0].title, 'Use [token withheld]');
    assert.equal(
      w.context.ledger.number("SELECT count(*) FROM context_changes WHERE payload LIKE '%withheld%'"),
      2,
    );
    assertUnseen(w);
  });
});
