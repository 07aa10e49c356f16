// A launcher clears the variables meant for the user's own Node programs, which can break the hook or
// slow down its start.
import { join } from 'node:path';
import type { Store } from '../../store/paths';
import { bundleName, type Program, quoteForPosix } from './hook-command';

const NOTICE = 'Records for Agent Lineage. Changes to this file are overwritten.';

/** Uses shell built-ins alone and ends in `exec`, so it costs no further process. */
export function posixLauncher(store: Store, runtime: string, program: Program): string {
  return [
    '#!/bin/sh',
    `# ${NOTICE}`,
    'unset NODE_OPTIONS NODE_EXTRA_CA_CERTS',
    'export ELECTRON_RUN_AS_NODE=1',
    `set -- ${quoteForPosix(join(store.bin, bundleName(program)))} "$@"`,
    `[ -x ${quoteForPosix(runtime)} ] && exec ${quoteForPosix(runtime)} "$@"`,
    'exec node "$@"',
    '',
  ].join('\n');
}

/** cmd reads a launcher in the console's code page, so the home folder's name is kept out of the text. */
export function inWindowsHome(home: string, path: string): string {
  const isInHome = path.toLowerCase().startsWith(`${home.toLowerCase()}\\`);
  const literal = (isInHome ? path.slice(home.length) : path).replaceAll('%', '%%');
  return isInHome ? `%USERPROFILE%${literal}` : literal;
}

export function windowsLauncher(home: string, runtime: string, program: Program): string {
  return [
    '@echo off',
    `rem ${NOTICE}`,
    'setlocal DisableDelayedExpansion',
    'set "NODE_OPTIONS="',
    'set "NODE_EXTRA_CA_CERTS="',
    'set "ELECTRON_RUN_AS_NODE=1"',
    // Otherwise cmd would prefer a `node` in the project's folder.
    'set "NoDefaultCurrentDirectoryInExePath=1"',
    `set "AGENT_LINEAGE_RUNTIME=${inWindowsHome(home, runtime)}"`,
    'if not exist "%AGENT_LINEAGE_RUNTIME%" set "AGENT_LINEAGE_RUNTIME=node"',
    `"%AGENT_LINEAGE_RUNTIME%" "%~dp0${bundleName(program)}" %*`,
    '',
  ].join('\r\n');
}
