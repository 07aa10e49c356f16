import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, connectionOf, disconnect } from '../../src/agents/connectors';
import { machineWith } from '../agents-setup/machine';
import { put } from '../hook/recording';
import { readConfig } from '../../src/agents/codex/config';

function codexMachine(homeName?) {
  const { machine } = machineWith(undefined, homeName);
  const [file, config] = ['hooks.json', 'config.toml'].map((name) => join(machine.home, '.codex', name));
  return { machine, file, config, text: () => readFileSync(file, 'utf8') };
}

describe('connecting Codex', () => {
  it('appends, never moves its entries, and takes back exactly what it added', () => {
    const { machine, file, text } = codexMachine("o'neil $HOME ü");
    const foreign = { hooks: [{ type: 'command', command: 'theirs' }] };
    const original = `\uFEFF${JSON.stringify({ hooks: { Stop: [foreign] } }, null, '\t')}\n`.replaceAll(
      '\n',
      '\r\n',
    );
    put(file, original);
    assert.equal(connect('codex', machine).changed, true);
    const { hooks } = JSON.parse(text().slice(1));
    assert.deepEqual(
      [hooks.Stop[0], hooks.Stop[1].hooks[0].timeout, hooks.SessionEnd[0].hooks[0].timeout],
      [foreign, 60, 3],
    );
    disconnect('codex', machine);
    assert.equal(text(), original);

    hooks.Stop.push(foreign);
    put(file, JSON.stringify({ hooks }));
    assert.deepEqual([connect('codex', machine).changed, text()], [false, JSON.stringify({ hooks })]);
  });

  it('says how to approve, and approves nothing', () => {
    const { machine, config } = codexMachine();
    assert.match(connect('codex', machine).notes.join(), /not approved.*\/hooks/);
    const { state, approval, installed } = connectionOf('codex', machine);
    assert.deepEqual(
      [state, approval, installed, existsSync(config)],
      ['connected', 'pending', false, false],
    );
  });

  it('says when hooks are off', () => {
    const { machine, config } = codexMachine();
    put(config, '[features]\nhooks = false # for now\n');
    assert.match(connect('codex', machine).notes.join(), /"features.hooks" is off/);
  });

  it('reads config.toml however its keys are spelled', () => {
    const { config } = codexMachine();
    const lines = [
      '\uFEFFfeatures . hooks=true',
      '',
      ` [hooks.state.'C:\\a.b:0'] # note`,
      "hash = 'one'",
      '# hash = "no"',
      '[hooks.state]',
      '"C:\\\\\\"c".hash = "sha256:two"',
    ];
    put(config, lines.join('\r\n'));
    const read = readConfig(config);
    assert.deepEqual(
      [
        read('features', 'hooks'),
        ...['C:\\a.b:0', 'C:\\"c'].map((key) => read('hooks', 'state', key, 'hash')),
      ],
      ['true', 'one', 'sha256:two'],
    );
  });
});
