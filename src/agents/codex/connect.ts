import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPathOf } from '../../capture/real-path';
import type { Connector, Machine } from '../setup/connector';
import { HOOK_TIMEOUT_SECONDS, isHookCommand, posixCommand, powershellCommand } from '../setup/hook-command';
import type { HookEntries, Subscription } from '../setup/hook-entries';
import { isOnPath } from '../setup/programs';
import { readSettingsRegistration } from '../setup/settings-registration';
import { readApproval } from './approval';
import { readConfig } from './config';

const NAME = 'codex';

/** The most that Codex allows when a turn or a session is cut short. It warns of more. */
const HURRIED = { timeout: 3 };

/**
 * Fixed for good, as any change needs the user's approval again. There are no matchers: Codex's cannot
 * leave tools out, and a tool that we do not know may write.
 */
const SUBSCRIPTIONS: Subscription[] = [
  { event: 'SessionStart' },
  { event: 'UserPromptSubmit' },
  { event: 'PreToolUse' },
  { event: 'PermissionRequest' },
  { event: 'PostToolUse' },
  { event: 'SubagentStart' },
  { event: 'SubagentStop' },
  { event: 'Stop' },
  { event: 'Interrupt', handler: HURRIED },
  { event: 'SessionEnd', handler: HURRIED },
];

export const codex: Connector = {
  name: NAME,
  title: 'Codex',
  source: 'urn:openai:codex',

  // Its editor extension and its app bring a copy that is not on the PATH.
  isInstalled: (machine) =>
    isOnPath('codex', machine) ||
    ['config.toml', 'sessions'].some((name) => existsSync(join(codexHome(machine), name))),

  readRegistration(machine) {
    const [file, configFile] = [
      join(codexHome(machine), 'hooks.json'),
      join(codexHome(machine), 'config.toml'),
    ];
    const command = (machine.platform === 'win32' ? powershellCommand : posixCommand)(machine.store, NAME);
    const entries: HookEntries = {
      layout: 'grouped',
      subscriptions: SUBSCRIPTIONS,
      handler: { type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS },
      isOurs: (found) => isHookCommand(found, NAME),
    };
    const registration = readSettingsRegistration(file, machine.store, entries);
    const config = readConfig(configFile);
    const { approval, notes } = readApproval(file, entries, config);
    if (config('features', 'hooks') === 'false')
      notes.push(`"features.hooks" is off in ${configFile}. Nothing is recorded until you turn it on.`);
    return { ...registration, approval, notes };
  },
};

/** Spelled as Codex spells it, since approvals are kept under the path. */
function codexHome({ env, home }: Machine): string {
  return env.CODEX_HOME ? realPathOf(resolve(env.CODEX_HOME)) : join(home, '.codex');
}
