// A launcher clears the variables meant for the user's own Node programs, which can break the hook or
// slow down its start.
import { sep } from 'node:path';
import { DEFAULT_STORE_NAME, storeAt } from '../../store/paths';
import { ADDRESS_NAME, RESIDENT_FORMAT } from '../../store/resident/address';
import { MAX_PAYLOAD_BYTES, REQUEST_VARIABLE, WAKE_SIGNAL } from '../../store/resident/requests';
import { hookVariables } from '../hook-variables';
import { connectedMark } from './connected-mark';
import { bundleName, type Program, quoteForPosix } from './hook-command';
import type { Installer } from './hook-manifest';

/** Without these, the launcher cannot hand a payload to the recorder. */
export const HAND_OVER_PROGRAMS = ['/usr/bin/head', '/bin/sleep'];

const NOTICE = 'Records for Agent Lineage. Changes to this file are overwritten.';

/**
 * It holds no path of the store, which a container may have mounted elsewhere. It ends in `exec`, so the program has the
 * launcher's process id.
 */
export function posixLauncher(installers: readonly Installer[], program: Program): string {
  const homes = installers.map(({ home }) => quoteForPosix(home)).join('|');
  const runtimes = installers.map(({ runtime }) => quoteForPosix(runtime));
  return [
    '#!/bin/sh',
    `# ${NOTICE}`,
    `case $HOME in ${homes}) ;; *)`,
    '  # Another machine shares the settings and sees this store. If it has a hook of its own, that one records.',
    `  own=\${AGENT_LINEAGE_HOME:-$HOME/${DEFAULT_STORE_NAME}}`,
    `  [ -e "${connectedMark(storeAt('$own'), '$1').replaceAll(sep, '/')}" ] && ! [ "$own/bin" -ef "\${0%/*}" ] && exit 1`,
    'esac',
    ...(program === 'hook' ? [handOver()] : []),
    'unset NODE_OPTIONS NODE_EXTRA_CA_CERTS',
    'export ELECTRON_RUN_AS_NODE=1',
    `set -- "\${0%/*}/${bundleName(program)}" "$@"`,
    ...runtimes.map((runtime) => `[ -x ${runtime} ] && exec ${runtime} "$@"`),
    'exec node "$@"',
    '',
  ].join('\n');
}

/**
 * Hands the payload to the resident recorder as a request, and ends the launcher if the answer comes in time. Otherwise
 * the hook starts, and is told the request's name.
 */
function handOver(): string {
  const signal = WAKE_SIGNAL.slice('SIG'.length);
  const variables = hookVariables().map((name) => `\${${name}+"${name}=$${name}"}`);
  return `# Bash takes its options from an exported SHELLOPTS.
set +eu
resident=\${0%/*}/../resident
find_recorder() {
  read -r format recorder patience place <"$resident/${ADDRESS_NAME}" && [ "$format" = ${RESIDENT_FORMAT} ] &&
    [ -O "$resident" ] && ${HAND_OVER_PROGRAMS.map((path) => `[ -x ${path} ]`).join(' && ')} || return
  # The recorder has to be alive, and on this machine and in this container.
  if [ -d /proc/self/ns ]; then
    [ "/proc/$recorder/cwd" -ef "$resident" ] && [ "/proc/$recorder/ns/mnt" -ef /proc/self/ns/mnt ] &&
      [ "/proc/$recorder/ns/pid" -ef /proc/self/ns/pid ]
  else
    [ "$place" = "\${HOSTNAME:-$(uname -n)}" ] && kill -0 "$recorder"
  fi
}
hand_over() {
  request=$resident/$recorder-$$
  printf '%s\\0' "\${1:-none}" "$PPID" "\${PWD:-/}" ${variables.join(' ')} '' >"$request.request" || return
  ${REQUEST_VARIABLE}=$recorder-$$
  /bin/sleep "$patience" 3<&- &
  timer=$!
  # Waits for both children, as a container may have no init that reaps them.
  trap 'kill -KILL $timer; wait' ${signal}
  # In the background, so that the timer also covers a payload that never ends.
  {
    /usr/bin/head -c ${MAX_PAYLOAD_BYTES + 1} || /bin/cat >/dev/null
    true >"$request.ready" && kill -${signal} "$recorder"
  } <&3 >>"$request.request" &
  wait $timer
  trap - ${signal}
  [ -e "$request.request" ] || exit 0
}
[ -z "$${REQUEST_VARIABLE}" ] && { find_recorder && hand_over "$1"; } 3<&0 2>/dev/null
export ${REQUEST_VARIABLE}="\${${REQUEST_VARIABLE}:-none}"`;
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
