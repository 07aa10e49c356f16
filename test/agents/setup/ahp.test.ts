import assert from 'node:assert/strict';
import fs from 'node:fs';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { connect, connectionOf, disconnect, refreshHook } from '../../../src/agents/connectors';
import { Events, lines } from '../../ledger/story';
import { observe, TYPES } from '../../protocol/examples';
import { cliJson, runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import { posixOnly } from '../../support/skipping';
import { machineWith } from './machine';

const THEIRS = { id: 'com.example.guard', transport: { type: 'http', url: 'https://example.test' } };

function withHooksFile(contents?: string, homeName?: string) {
  const { machine, store } = machineWith(undefined, homeName);
  const file = join(machine.home, '.agents', 'hooks.json');
  if (contents !== undefined) {
    fs.mkdirSync(dirname(file));
    fs.writeFileSync(file, contents);
  }
  const text = () => fs.readFileSync(file, 'utf8');
  return { machine, store, file, text, json: () => JSON.parse(text().replace(/^\uFEFF/, '')) };
}

/** As a producer does it: no shell, an empty environment, one line and then the end of the input. */
function start({ command, args }, input: string, env = {}) {
  const { error, status, stdout, stderr } = spawnSync(command, args, { input, env, encoding: 'utf8' });
  assert.deepEqual([error, status, stdout, stderr], [undefined, 0, '', '']);
}

describe('connect ahp', () => {
  const theirs = { protocolVersion: 'draft', hooks: [THEIRS] };
  const originals = {
    blank: '\n',
    'an empty object': '{ }\n',
    'only a version': '{"protocolVersion":"draft"}',
    'an empty list': '{"protocolVersion":"draft","hooks":[ ]}',
    'another backend': JSON.stringify(theirs, null, 4),
    'a BOM, tabs and CRLF': `\uFEFF${JSON.stringify(theirs, null, '\t').replaceAll('\n', '\r\n')}`,
  };
  for (const [name, original] of Object.entries(originals)) {
    it(`is added once and taken back to the byte: ${name}`, () => {
      const { machine, text, json } = withHooksFile(original);
      const { changed, notes } = connect('ahp', machine);
      assert.deepEqual([changed, connect('ahp', machine).changed], [true, false]);
      assert.equal(notes.join().includes('byte order mark'), original.startsWith('\uFEFF'));
      assert.deepEqual(
        [json().protocolVersion, json().hooks.at(-1).id],
        ['draft', 'dev.agent-lineage.recorder'],
      );
      assert.equal(disconnect('ahp', machine).changed, true);
      assert.equal(text(), original);
    });
  }

  it('removes the file and folder that it made, unless the user has added to them', () => {
    const { machine, file, json } = withHooksFile();
    connect('ahp', machine);
    disconnect('ahp', machine);
    assert.equal(fs.existsSync(dirname(file)), false);
    connect('ahp', machine);
    fs.writeFileSync(file, JSON.stringify({ ...json(), hooks: [...json().hooks, THEIRS] }));
    disconnect('ahp', machine);
    assert.deepEqual(json(), theirs);
  });

  it('puts an outdated or repeated backend of ours right, in its place', () => {
    const old = { id: 'dev.agent-lineage.recorder' };
    const { machine, json } = withHooksFile(JSON.stringify({ ...theirs, hooks: [old, THEIRS, old] }));
    assert.equal(connectionOf('ahp', machine).state, 'outdated');
    connect('ahp', machine);
    assert.deepEqual(
      json().hooks.map(({ transport }) => transport.type),
      ['stdio', 'http'],
    );
  });

  it('leaves alone a file that is no registration of this version', () => {
    for (const original of ['{"hooks":{}}', '{"hooks":[]}', '{"protocolVersion":"0.1","hooks":[]}']) {
      const { machine, text } = withHooksFile(original);
      assert.throws(() => connect('ahp', machine), /line 1: "(hooks|protocolVersion)" must be/);
      assert.equal(text(), original);
    }
  });

  it('observes per event, and asks for no progress, model traffic or attachment', () => {
    const { machine, json } = withHooksFile();
    const { notes } = connect('ahp', { ...machine, env: { AHP_HOOKS_FILE: '/pinned.json' } });
    assert.match(notes.join(), /AHP_HOOKS_FILE/);
    const { transport, subscriptions } = json().hooks[0];
    const [{ mode, events, content }] = subscriptions;
    const matched = TYPES.filter((type) => events.some((name) => type.startsWith(name.replace('*', ''))));
    assert.deepEqual([transport.lifecycle, mode, matched.length], ['per_event', 'observe', 11]);
    assert.doesNotMatch(matched.join(), /progress|model/);
    for (const category of ['images', 'audio', 'video', 'files']) assert.equal(content[category], 'metadata');
  });

  posixOnly('records with nothing else running', () => {
    const box = sandbox();
    assert.equal(runCli(box, ['connect', 'ahp']).code, 0);
    const { hooks } = JSON.parse(fs.readFileSync(join(box.home, '.agents', 'hooks.json'), 'utf8'));
    const e = new Events();
    for (const each of [e.start('a'), e.edit('a', 'x', '1\n', '2\n')])
      start(hooks[0].transport, lines([observe(each)]));
    start(hooks[0].transport, 'not JSON\n');
    assert.equal(cliJson(box, ['files', 'a']).files[0].path, '/work/x');
  });

  posixOnly('outlives the extension, follows its updates, and is harmless when it fails or is gone', () => {
    const { machine, store, json, text } = withHooksFile(undefined, `it's "$HOME" & 李`);
    connect('ahp', machine);
    const registered = text();
    const report = join(machine.home, 'report.json');
    const moved = `${machine.bundles}-2`;
    fs.renameSync(machine.bundles, moved);
    start(json().hooks[0].transport, 'line\n', { PROBE_REPORT: report });
    assert.equal(JSON.parse(fs.readFileSync(report, 'utf8')).bytes, 5);

    fs.writeFileSync(join(moved, 'receiver.js'), 'throw new Error("newer")');
    refreshHook({ ...machine, bundles: moved });
    assert.match(fs.readFileSync(join(store.bin, 'receiver.js'), 'utf8'), /newer/);
    start(json().hooks[0].transport, 'x'.repeat(2 ** 20));
    fs.rmSync(store.root, { recursive: true });
    start(json().hooks[0].transport, 'x'.repeat(2 ** 20));
    assert.deepEqual([fs.existsSync(store.root), text()], [false, registered]);
  });

  it("keeps the store's path out of the Windows command line", () => {
    const { machine, store, json } = withHooksFile(undefined, 'R&D');
    connect('ahp', { ...machine, platform: 'win32' });
    const { command, args, cwd } = json().hooks[0].transport;
    assert.deepEqual([command, args.at(-1), cwd], ['cmd.exe', '.\\receiver.cmd', store.bin]);
    assert.match(fs.readFileSync(join(cwd, 'receiver.cmd'), 'utf8'), /%~dp0receiver\.js/);
  });
});
