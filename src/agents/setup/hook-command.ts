// These commands are fixed for good: they sit in users' settings, and Codex withdraws its approval of
// a hook whose command or timeout changes. Whatever may change belongs in the launchers.
import { join } from 'node:path';
import type { Store } from '../../store/paths';

/** What agents start from the store. Each is a bundle, a POSIX launcher of this name, and one for Windows. */
export const PROGRAMS = ['hook', 'receiver'] as const;
export type Program = (typeof PROGRAMS)[number];

export const bundleName = (program: Program): string => `${program}.js`;
export const windowsLauncherName = (program: Program): string => `${program}.cmd`;

/** Twice the hook's largest budget, so that the hook gives up before the agent kills it. */
export const HOOK_TIMEOUT_SECONDS = 60;

/** Ends each command, so that we know it as ours wherever the store is or was. */
const SIGNATURE = 'agent-lineage';

export function quoteForPosix(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** PowerShell takes the typographic single quotes for quotes as well. */
function quoteForPowershell(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** When the hook cannot run, `cat` takes the payload, so that the agent does not write to a closed pipe. */
export function posixCommand(store: Store, agent: string, program: Program = 'hook'): string {
  const launcher = quoteForPosix(join(store.bin, program));
  return `{ /bin/sh ${launcher} ${agent} || cat; } >/dev/null 2>&1 || : ${SIGNATURE}`;
}

/**
 * Avoids `&` and `try`, so that it also parses in Git Bash. An agent that ignores the choice of shell
 * would get a syntax error there, and its exit code 2 blocks the tool.
 */
export function powershellCommand(store: Store, agent: string): string {
  const launcher = quoteForPowershell(join(store.bin, windowsLauncherName('hook')));
  return `$ErrorActionPreference = 'SilentlyContinue'; . ${launcher} ${agent} *> $null; exit 0 # ${SIGNATURE}`;
}

export function isHookCommand(command: string, agent: string): boolean {
  return (
    command.endsWith(` ${SIGNATURE}`) &&
    ['hook', windowsLauncherName('hook')].some((launcher) => command.includes(`${launcher}' ${agent} `))
  );
}

/**
 * For an agent that puts its own text around the command: a here-document after it, which has to reach the
 * whole of it, or on Windows a pipe before it and a brace after it, which a line comment would swallow.
 */
export function enclosedCommand(store: Store, agent: string, platform: NodeJS.Platform): string {
  if (platform !== 'win32') return `{ ${posixCommand(store, agent)}; }`;
  const launcher = quoteForPowershell(join(store.bin, windowsLauncherName('hook')));
  return `& ${launcher} ${agent} *> $null; exit 0 <# ${SIGNATURE} #>`;
}

export function isEnclosedCommand(command: string, agent: string): boolean {
  return isHookCommand(command.replace(/(; \}| #>)$/, ''), agent);
}
