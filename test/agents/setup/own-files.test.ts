import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { connect, disconnect } from '../../../src/agents/connectors';
import { posixOnly } from '../../support/skipping';
import { machineWith } from './machine';

describe('disconnecting an agent that loads files of ours', () => {
  it('leaves no empty extension behind when the store is gone', () => {
    const { machine, store } = machineWith();
    connect('gemini', machine);
    fs.rmSync(store.root, { recursive: true });
    disconnect('gemini', machine);
    assert.deepEqual(fs.readdirSync(join(machine.home, '.gemini', 'extensions')), []);
  });

  posixOnly('removes a link to their folder, and spares the user’s copies', () => {
    const { machine, dir } = machineWith();
    connect('gemini', machine);
    const extensions = join(machine.home, '.gemini', 'extensions');
    const [link, copy] = [join(extensions, 'agent-lineage'), join(dir, 'dotfiles')];
    const names = fs.readdirSync(link, { recursive: true });
    fs.renameSync(link, copy);
    fs.symlinkSync(copy, link);
    disconnect('gemini', machine);
    assert.equal(fs.lstatSync(link, { throwIfNoEntry: false }), undefined);
    assert.deepEqual(fs.readdirSync(copy, { recursive: true }), names);
  });

  posixOnly('removes a link to one, and spares the user’s copy', () => {
    const { machine, dir } = machineWith();
    const { file } = connect('opencode', machine);
    const copy = join(dir, 'dotfiles.js');
    fs.renameSync(file, copy);
    fs.symlinkSync(copy, file);
    disconnect('opencode', machine);
    assert.equal(fs.lstatSync(file, { throwIfNoEntry: false }), undefined);
    assert.ok(fs.existsSync(copy));
  });
});
