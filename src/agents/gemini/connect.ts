import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { Refusal } from '../../model/refusal';
import type { AgentConnector, HookToInstall } from '../kit/define-agent';
import { type Fields, fieldsOf } from '../kit/payload';
import type { Machine } from '../setup/connector';
import { HOOK_TIMEOUT_SECONDS, posixCommand, powershellCommand } from '../setup/hook-command';
import { readOwnFilesRegistration } from '../setup/own-files';
import { isOnPath } from '../setup/programs';
import { PID_VARIABLE } from './session';

const EXTENSION = 'agent-lineage';

const MANIFEST = {
  name: EXTENSION,
  version: '1.0.0',
  description: 'Records what Gemini CLI changes, for Agent Lineage.',
};

/** Gemini fills these in before the shell sees the command, inside quotes too. */
const SUBSTITUTED = /\$(\{|GEMINI_|CLAUDE_PROJECT_DIR)/;

/** We install an extension, because hooks in the user's settings do not run in untrusted folders. */
export const connector: AgentConnector = {
  isInstalled: (machine) => isOnPath('gemini', machine) || existsSync(join(configFolder(machine), 'tmp')),

  resume: {
    program: 'gemini',
    sessionArgs: (id) => [`--resume=${id}`],
    promptArgs: (prompt) => [`--prompt-interactive=${prompt}`],
  },

  readRegistration(machine, hook) {
    const folder = join(configFolder(machine), 'extensions', EXTENSION);
    const file = (name: string, value: unknown) => ({
      path: join(folder, name),
      text: `${JSON.stringify(value, null, 2)}\n`,
    });
    return readOwnFilesRegistration(
      [
        file('gemini-extension.json', MANIFEST),
        file(join('hooks', 'hooks.json'), { hooks: hooksFor(machine, hook) }),
      ],
      machine.store,
      whyNotRecorded(configFolder(machine)),
    );
  },
};

function configFolder({ env, home }: Machine): string {
  return resolve(env.GEMINI_CLI_HOME || home, '.gemini');
}

function hooksFor(machine: Machine, { name, subscriptions }: HookToInstall): Fields {
  // Gemini counts in milliseconds.
  const hooks = [
    {
      name: EXTENSION,
      type: 'command',
      command: commandFor(machine, name),
      timeout: HOOK_TIMEOUT_SECONDS * 1000,
    },
  ];
  return Object.fromEntries(subscriptions.map(({ event, matcher }) => [event, [{ matcher, hooks }]]));
}

function commandFor({ platform, store }: Machine, name: string): string {
  if (SUBSTITUTED.test(store.bin)) {
    throw new Refusal(
      `Gemini CLI would take part of ${store.root} for a variable. Set AGENT_LINEAGE_HOME to a folder without "$".`,
    );
  }
  return platform === 'win32'
    ? powershellCommand(store, name)
    : `export ${PID_VARIABLE}=$PPID; ${posixCommand(store, name)}`;
}

function whyNotRecorded(folder: string): string[] {
  const file = join(folder, 'settings.json');
  const { hooksConfig, security } = readJsonOrNothing(file);
  const { enabled, disabled } = fieldsOf(hooksConfig);
  const { overrides } = fieldsOf(
    readJsonOrNothing(join(folder, 'extensions', 'extension-enablement.json'))[EXTENSION],
  );
  const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return [
    enabled === false && `"hooksConfig.enabled" is off in ${file}. Nothing is recorded until you turn it on.`,
    listed(disabled).includes(EXTENSION) &&
      `"hooksConfig.disabled" names ${EXTENSION} in ${file}. Nothing is recorded until you take it out.`,
    listed(fieldsOf(security).allowedExtensions).length > 0 &&
      `"security.allowedExtensions" in ${file} keeps Gemini CLI from loading our extension. Nothing is recorded while it is set.`,
    listed(overrides).some((rule) => String(rule).startsWith('!')) &&
      `Our extension is disabled in some or all folders. To record there, run: gemini extensions enable ${EXTENSION}`,
  ].filter((note) => note !== false);
}

/** We never edit these files, so one that cannot be read is no reason to refuse. */
function readJsonOrNothing(file: string): Fields {
  try {
    return fieldsOf(parse(new TextDecoder().decode(readFileSync(file))));
  } catch {
    return {};
  }
}
