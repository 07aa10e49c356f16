/** Gemini CLI and its forks load hooks from an extension: a folder with a manifest and `hooks/hooks.json`. */
import { join } from 'node:path';
import { Refusal } from '../../../model/refusal';
import type { Machine } from '../../setup/connector';
import { posixCommand, powershellCommand } from '../../setup/hook-command';
import { readOwnFilesRegistration } from '../../setup/own-files';
import { pidVariableOf } from '../agent-process';
import type { AgentConnector, ResumeCommand } from '../define-agent';
import { type Fields, fieldsOf } from '../payload';
import { settingsIn } from '../user-settings';

export const EXTENSION = 'agent-lineage';

interface ExtensionHost {
  /** Its name on the PATH, with which the manifest's name begins too. */
  readonly program: string;
  readonly title: string;
  /** The variables that the agent fills in before the shell sees a command, inside quotes too. */
  readonly substituted: RegExp;
  configFolder(machine: Machine): string;
  /** The entry in `hooks.json` that runs this command. */
  entryFor(command: string, platform: NodeJS.Platform): Fields;
  whyNotRecorded(machine: Machine): string[];
  readonly whyNoPrompt?: ResumeCommand['whyNoPrompt'];
}

export function extensionConnector(host: ExtensionHost): Pick<AgentConnector, 'resume' | 'readRegistration'> {
  const { program, title, whyNoPrompt } = host;
  return {
    resume: {
      program,
      sessionArgs: (id) => [`--resume=${id}`],
      promptArgs: (prompt) => [`--prompt-interactive=${prompt}`],
      whyNoPrompt,
    },

    readRegistration(machine, { name, subscriptions }) {
      const file = (path: string, value: Fields) => ({
        path: join(host.configFolder(machine), 'extensions', EXTENSION, path),
        text: `${JSON.stringify(value, null, 2)}\n`,
      });
      const description = `Records what ${title} changes, for Agent Lineage.`;
      const hooks = [host.entryFor(commandFor(host, machine, name), machine.platform)];
      const events = subscriptions.map(({ event, matcher }) => [event, [{ matcher, hooks }]] as const);
      const files = [
        file(`${program}-extension.json`, { name: EXTENSION, version: '1.0.0', description }),
        file(join('hooks', 'hooks.json'), { hooks: Object.fromEntries(events) }),
      ];
      return readOwnFilesRegistration(files, machine.store, host.whyNotRecorded(machine));
    },
  };
}

function commandFor(
  { title, substituted }: ExtensionHost,
  { platform, store }: Machine,
  name: string,
): string {
  if (substituted.test(store.bin)) {
    throw new Refusal(
      `${title} would take part of ${store.root} for a variable. Set AGENT_LINEAGE_HOME to a folder without "$".`,
    );
  }
  return platform === 'win32'
    ? powershellCommand(store, name)
    : `export ${pidVariableOf(name)}=$PPID; ${posixCommand(store, name)}`;
}

/** False unless the user has disabled our extension. */
export function disabledNote(program: string, configFolder: string): string | false {
  const enablement = settingsIn(join(configFolder, 'extensions', 'extension-enablement.json'));
  const { overrides } = fieldsOf(enablement[EXTENSION]);
  return (
    Array.isArray(overrides) &&
    overrides.some((rule) => String(rule).startsWith('!')) &&
    `Our extension is disabled in some or all folders. To record there, run: ${program} extensions enable ${EXTENSION}`
  );
}
