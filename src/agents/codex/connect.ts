import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPathOf } from '../../capture/real-path';
import { fieldsOf } from '../kit/payload';
import type { Connector, Machine } from '../setup/connector';
import { HOOK_TIMEOUT_SECONDS, isHookCommand, posixCommand, powershellCommand } from '../setup/hook-command';
import type { HookEntries, Subscription } from '../setup/hook-entries';
import { childrenOf, type JsonDocument, keyOf } from '../setup/json-document';
import { isOnPath } from '../setup/programs';
import { readSettingsRegistration } from '../setup/settings-registration';
import { SOURCES } from '../sources';
import { readApproval } from './approval';
import { readConfig } from './config';

const NAME = 'codex';
const KNOWN_KEYS = ['description', 'hooks'];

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
  source: SOURCES.codex,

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
    const registration = readSettingsRegistration(file, machine.store, {
      ...entries,
      notesOn: (_, document) => whySkipped(document),
    });
    // While Codex cannot load the hooks, it does not offer them for approval either.
    if (registration.notes.length > 0) return { ...registration, approval: 'pending' };
    const read = readConfig(configFile);
    if ('problem' in read) return { ...registration, approval: 'pending', notes: [read.problem] };

    const { approval, notes } = readApproval(file, entries, read.config);
    const features = fieldsOf(read.config.features);
    const key = 'hooks' in features ? 'hooks' : 'codex_hooks';
    if (features[key] === false)
      notes.push(`"features.${key}" is off in ${configFile}. Nothing is recorded until you turn it on.`);
    return { ...registration, approval, notes };
  },
};

/** Codex is stricter than JSON, and passes over the whole file. */
function whySkipped({ file, text, root }: JsonDocument): string[] {
  const skips = `Codex skips all hooks in ${file}, because`;
  return [
    ...(text.startsWith('\uFEFF')
      ? [`${skips} it starts with a byte order mark. Save it as UTF-8 without one.`]
      : []),
    ...childrenOf(root)
      .map(keyOf)
      .filter((key) => !KNOWN_KEYS.includes(key))
      .map((key) => `${skips} it does not know the key ${JSON.stringify(key)}. Take that out.`),
  ];
}

/** Spelled as Codex spells it, since approvals are kept under the path. */
function codexHome({ env, home }: Machine): string {
  return env.CODEX_HOME ? realPathOf(resolve(env.CODEX_HOME)) : join(home, '.codex');
}
