import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { homeOf } from '../kit/agent-files';

export function copilotFolder(env: NodeJS.ProcessEnv, home: string): string {
  return resolve(env.COPILOT_HOME || join(home, '.copilot'));
}

/** The file that `connect` writes. While it exists, Copilot reports to us itself. */
export function hooksFileOf(env: NodeJS.ProcessEnv, home: string): string {
  return join(copilotFolder(env, home), 'hooks', 'agent-lineage.json');
}

export const hasHooksFile = (env: NodeJS.ProcessEnv): boolean => existsSync(hooksFileOf(env, homeOf(env)));
