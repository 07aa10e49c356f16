import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { programCommand } from '../../../src/agents/setup/program-command';
import { sandbox } from '../../support/sandbox';

function installed(files: Record<string, string>) {
  const { dir, project } = sandbox();
  const at = (name) => join(dir, name);
  for (const folder of ['npm', 'nodejs']) mkdirSync(at(folder));
  for (const [name, text] of Object.entries(files)) writeFileSync(at(name), text, { mode: 0o755 });
  const env = { PATH: [project, at('npm'), at('nodejs')].join(delimiter) };
  return { at, find: (platform) => programCommand('agent', { env, platform }, [project]) };
}

const npmLauncher = (call) =>
  `@ECHO off\r\nCALL :find_dp0\r\nIF EXIST "%dp0%\\node.exe" (\r\n  SET "_prog=%dp0%\\node.exe"\r\n)\r\n${call} %*\r\n`;

describe('the command that starts an installed program', () => {
  it("is Node with the script of npm's .cmd launcher", () => {
    const { at, find } = installed({
      'npm/agent.cmd': npmLauncher('"%_prog%"  "%dp0%\\node_modules\\@a\\b\\cli.js"'),
      'project/node.exe': '',
      'nodejs/node.exe': '',
    });
    assert.deepEqual(find('win32'), [at('nodejs/node.exe'), at('npm/node_modules/@a/b/cli.js')]);
  });

  it('is the .exe that a launcher starts', () => {
    const { at, find } = installed({ 'npm/agent.cmd': '@"%~dp0\\..\\store\\agent.exe"   %*\r\n' });
    assert.deepEqual(find('win32'), [at('store/agent.exe')]);
  });

  it('is refused for a launcher that only cmd.exe understands', () => {
    const { find } = installed({ 'npm/agent.cmd': '@powershell -File agent.ps1 %*\r\n' });
    assert.throws(() => find('win32'), /only be started through a shell/);
  });

  it('is not found through a link into the project', () => {
    const { at, find } = installed({ 'project/tool': '' });
    symlinkSync(at('project/tool'), at('npm/agent'));
    assert.equal(find('linux'), undefined);
  });
});
