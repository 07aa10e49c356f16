import { spawnSync } from 'node:child_process';
import { built } from './repository';
import { describeIf } from './skipping';

/** util-linux's `script` gives a command a terminal. Other systems have another `script`, or none. */
export const hasTerminal = /util-linux/.test(
  spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '',
);

export const withTerminal = describeIf(hasTerminal);

/** Runs the built command line in a workplace's project, and types `input`. A shell reads `words`. */
export function inTerminal({ project, hooks }, words: string, input: string) {
  const command = `"${process.execPath}" "${built('cli.js')}" ${words}`;
  const options = { cwd: project, env: hooks.childEnv, input, encoding: 'utf8' as const, timeout: 120_000 };
  const { status, stdout } = spawnSync('script', ['-qec', command, '/dev/null'], options);
  return { status, stdout };
}
