/** The `agent-lineage` command for those who have only the extension. It runs on the editor's own runtime. */
import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Refusal } from '../../model/refusal';
import { writeAtomically } from '../../store/atomic-file';
import type { Machine } from './connector';
import { quoteForPosix } from './hook-command';
import { inWindowsHome } from './launchers';

const NOTICE =
  'Written by the Agent Lineage extension, which keeps it up to date. Delete it to remove the command.';

const fileOf = ({ home, platform }: Machine): string =>
  join(home, '.local', 'bin', platform === 'win32' ? 'agent-lineage.cmd' : 'agent-lineage');

const isOurs = (file: string): boolean =>
  lstatSync(file, { throwIfNoEntry: false })?.isFile() === true &&
  readFileSync(file, 'utf8').includes(NOTICE);

function launcherOf({ home, platform, runtime, bundles }: Machine): string {
  const words = [runtime, join(bundles, 'cli.js')];
  if (platform !== 'win32') {
    return `#!/bin/sh\n# ${NOTICE}\nELECTRON_RUN_AS_NODE=1 exec ${words.map(quoteForPosix).join(' ')} "$@"\n`;
  }
  const command = words.map((word) => `"${inWindowsHome(home, word)}"`).join(' ');
  return ['@echo off', `rem ${NOTICE}`, 'setlocal', 'set "ELECTRON_RUN_AS_NODE=1"', `${command} %*`, ''].join(
    '\r\n',
  );
}

/** Returns what to tell the user. */
export function installCommand(machine: Machine): string {
  const file = fileOf(machine);
  if (existsSync(file) && !isOurs(file)) throw new Refusal(`${file} exists already, and was left as it is.`);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, launcherOf(machine), { mode: 0o755 });
  const isOnPath = (machine.env.PATH ?? machine.env.Path ?? '').split(delimiter).includes(dirname(file));
  return `Installed ${file}.${isOnPath ? '' : ` Add ${dirname(file)} to your PATH to run it as agent-lineage.`}`;
}

/** The extension's folder changes with each update. */
export function refreshCommand(machine: Machine): void {
  const file = fileOf(machine);
  if (isOurs(file) && readFileSync(file, 'utf8') !== launcherOf(machine)) installCommand(machine);
}
