import { join } from 'node:path';
import { namesIfPresent } from '../kit/agent-files';
import type { Connector, Machine } from '../setup/connector';
import { enclosedCommand, HOOK_TIMEOUT_SECONDS, isEnclosedCommand } from '../setup/hook-command';
import { allBut } from '../setup/matcher';
import { isOnPath } from '../setup/programs';
import { readSettingsRegistration } from '../setup/settings-registration';
import { SOURCES } from '../sources';
import { UNWATCHED_TOOLS } from './tools';

const NAME = 'cursor';
const HOOKS = 'hooks.json';

const matcher = allBut(UNWATCHED_TOOLS);

const SUBSCRIPTIONS = [
  ...['sessionStart', 'sessionEnd', 'beforeSubmitPrompt', 'subagentStop', 'stop'].map((event) => ({ event })),
  ...['preToolUse', 'postToolUse', 'postToolUseFailure'].map((event) => ({ event, matcher })),
];

export const cursor: Connector = {
  name: NAME,
  title: 'Cursor',
  source: SOURCES.cursor,

  isInstalled: (machine) =>
    isOnPath('cursor', machine) || isOnPath('cursor-agent', machine) || hasRun(machine),

  readRegistration: ({ home, store, platform }) =>
    readSettingsRegistration(join(home, '.cursor', HOOKS), store, {
      layout: 'flat',
      skeleton: { version: 1 },
      subscriptions: SUBSCRIPTIONS,
      handler: { command: enclosedCommand(store, NAME, platform), timeout: HOOK_TIMEOUT_SECONDS },
      isOurs: (command) => isEnclosedCommand(command, NAME),
      notesOn: (setting) =>
        setting('version') === undefined
          ? [`Cursor may not load ${join(home, '.cursor', HOOKS)} until you add "version": 1 to it.`]
          : [],
    }),
};

/** The hooks file proves nothing, as connecting creates it. */
function hasRun({ home }: Machine): boolean {
  return namesIfPresent(join(home, '.cursor')).some((entry) => entry !== HOOKS);
}
