import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { installHook, refreshHook } from '../../src/agents/setup/installed-hook';
import { machineWith } from '../agents/setup/machine';

const binary = (system) => `${system}-${process.arch}.node`;

function withBinaries() {
  const { machine, store } = machineWith();
  const [originals, copies] = [machine.bundles, store.bin].map((folder) => join(folder, 'prebuilds'));
  fs.mkdirSync(originals);
  function release(text) {
    for (const name of [...['linux', 'linuxmusl', 'darwin', 'win32'].map(binary), 'linux-other.node'])
      fs.writeFileSync(join(originals, name), text);
  }
  release('one');
  const on = (platform) => ({ ...machine, platform });
  const installed = () =>
    fs.readdirSync(copies).map((name) => `${name} ${fs.readFileSync(join(copies, name))}`);
  return { store, copies, release, on, installed };
}

describe("installing the upkeep's parts", () => {
  it('gives Windows none', () => {
    const { store, copies, on } = withBinaries();
    installHook(on('win32'));
    assert.deepEqual([copies, join(store.bin, 'upkeep.js')].filter(fs.existsSync), []);
  });

  it("adds each platform's binary, and keeps those of the others in step", () => {
    const { release, on, installed } = withBinaries();
    installHook(on('linux'));
    assert.deepEqual(installed(), [`${binary('linux')} one`, `${binary('linuxmusl')} one`]);
    release('later');
    refreshHook(on('darwin'));
    assert.deepEqual(
      installed(),
      ['darwin', 'linux', 'linuxmusl'].map((system) => `${binary(system)} later`),
    );
  });

  it('trusts a fresh copy as the editor starts, and repairs it at a connect without writing into it', () => {
    const { copies, on, installed } = withBinaries();
    installHook(on('darwin'));
    const copy = join(copies, binary('darwin'));
    fs.writeFileSync(copy, 'bad');
    fs.utimesSync(copy, new Date(), new Date(Date.now() + 60_000));
    const { ino } = fs.statSync(copy);
    refreshHook(on('darwin'));
    assert.deepEqual(installed(), [`${binary('darwin')} bad`]);
    installHook(on('darwin'));
    assert.deepEqual(installed(), [`${binary('darwin')} one`]);
    assert.notEqual(fs.statSync(copy).ino, ino);
  });
});
