import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { namesIfPresent } from '../kit/agent-files';
import type { Connector, Machine } from '../setup/connector';
import {
  enclosedCommand,
  HOOK_TIMEOUT_SECONDS,
  isEnclosedCommand,
  powershellCommand,
} from '../setup/hook-command';
import { isOnPath } from '../setup/programs';
import { readSettingsRegistration } from '../setup/settings-registration';
import { SOURCES } from '../sources';
import { SUBSCRIPTIONS } from './subscriptions';

const NAME = 'claude-code';
const SETTINGS = 'settings.json';

export const claudeCode: Connector = {
  name: NAME,
  title: 'Claude Code',
  source: SOURCES.claudeCode,

  isInstalled: (machine) => isOnPath('claude', machine) || hasRun(machine),

  readRegistration(machine) {
    const file = join(configFolder(machine), SETTINGS);
    return readSettingsRegistration(file, machine.store, {
      layout: 'grouped',
      subscriptions: SUBSCRIPTIONS,
      handler: { type: 'command', ...invocation(machine), timeout: HOOK_TIMEOUT_SECONDS },
      isOurs: (command) => isEnclosedCommand(command, NAME),
      notesOn: (setting) =>
        setting('disableAllHooks') === true
          ? [`"disableAllHooks" is on in ${file}. Nothing is recorded until you turn it off.`]
          : [],
    });
  },
};

function configFolder({ env, home }: Machine): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
}

/** A shell string, never `args`: other agents load these settings too, and may drop `args`. */
function invocation({ platform, store }: Machine): Record<string, string> {
  return platform === 'win32'
    ? { shell: 'powershell', command: powershellCommand(store, NAME) }
    : { command: enclosedCommand(store, NAME, platform) };
}

/** Finds copies that are not on the PATH. The settings file proves nothing, as connecting creates it. */
function hasRun(machine: Machine): boolean {
  return (
    existsSync(join(machine.home, '.claude.json')) ||
    namesIfPresent(configFolder(machine)).some((entry) => entry !== SETTINGS)
  );
}
