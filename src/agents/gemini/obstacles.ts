/** The settings that keep Gemini CLI from running our hook, or the hook from recording. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../kit/agent-files';
import type { ResumingMachine } from '../kit/define-agent';
import { disabledNote, EXTENSION } from '../kit/gemini-family/extension-connector';
import { fieldsOf } from '../kit/payload';
import { settingsIn } from '../kit/user-settings';

const ENV_FILE_BYTES = 1024 * 1024;
const SANDBOX_LINE = /^[ \t]*(?:export[ \t]+)?GEMINI_SANDBOX[ \t]*[=:][ \t]*["'`]?([\w-]*)/gm;

export function configFolder({ env, home }: ResumingMachine): string {
  return resolve(env.GEMINI_CLI_HOME || home, '.gemini');
}

export function whyNotRecorded(machine: ResumingMachine): string[] {
  const folder = configFolder(machine);
  const file = join(folder, 'settings.json');
  const { hooksConfig, security, tools } = settingsIn(file);
  const { enabled, disabled } = fieldsOf(hooksConfig);
  const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return [
    enabled === false && `"hooksConfig.enabled" is off in ${file}. Nothing is recorded until you turn it on.`,
    listed(disabled).includes(EXTENSION) &&
      `"hooksConfig.disabled" names ${EXTENSION} in ${file}. Nothing is recorded until you take it out.`,
    listed(fieldsOf(security).allowedExtensions).length > 0 &&
      `"security.allowedExtensions" in ${file} keeps Gemini CLI from loading our extension. Nothing is recorded while it is set.`,
    disabledNote('gemini', folder),
    sandboxNote(machine, file, fieldsOf(tools).sandbox),
  ].filter((note) => note !== false);
}

/**
 * The sandbox holds all of Gemini CLI, hooks included. We never suggest opening the store to it: the store holds the
 * hook, which other agents run outside any sandbox.
 */
function sandboxNote(machine: ResumingMachine, settings: string, setting: unknown): string | false {
  const variable = sandboxVariable(machine);
  const value = variable?.value ?? (typeof setting === 'object' ? fieldsOf(setting).enabled : setting);
  if (!value || value === '0' || value === 'false') return false;
  return (
    `Gemini CLI's sandbox is turned on by ${variable?.origin ?? `"tools.sandbox" in ${settings}`}. ` +
    'Hooks cannot write to the store from inside it, so sandboxed sessions are not recorded. ' +
    'To record a session, start it with GEMINI_SANDBOX=false. ' +
    'The setting "security.toolSandboxing" confines only its tools, and lets hooks record.'
  );
}

/** The variable overrides the setting. Gemini CLI reads only the first `.env` file that it finds. */
function sandboxVariable(machine: ResumingMachine): { value: string; origin: string } | undefined {
  const folder = configFolder(machine);
  const file = [join(folder, '.env'), join(dirname(folder), '.env')].find((path) => existsSync(path));
  const lines = file === undefined ? '' : new TextDecoder().decode(readIfPresent(file, ENV_FILE_BYTES));
  const own = machine.env.GEMINI_SANDBOX;
  const value = (own ?? [...lines.matchAll(SANDBOX_LINE)].at(-1)?.[1])?.trim().toLowerCase();
  if (!value) return undefined;
  return { value, origin: own === undefined ? `GEMINI_SANDBOX in ${file}` : 'GEMINI_SANDBOX' };
}
