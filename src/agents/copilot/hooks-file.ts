import { join, resolve } from 'node:path';

export function copilotFolder(env: NodeJS.ProcessEnv, home: string): string {
  return resolve(env.COPILOT_HOME || join(home, '.copilot'));
}

/** The file that `connect` writes. While it exists, Copilot reports to us itself. */
export function hooksFileOf(env: NodeJS.ProcessEnv, home: string): string {
  return join(copilotFolder(env, home), 'hooks', 'agent-lineage.json');
}
