import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Connector, Machine } from '../setup/connector';
import { HOOK_TIMEOUT_SECONDS, posixCommand, powershellCommand } from '../setup/hook-command';
import { allBut } from '../setup/matcher';
import { readOwnFilesRegistration } from '../setup/own-files';
import { isOnPath } from '../setup/programs';
import { SOURCES } from '../sources';
import { copilotFolder, hooksFileOf } from './hooks-file';
import { SOURCE } from './speaker';
import { NOTED_AT_END, UNWATCHED_TOOLS } from './tools';

const NAME = 'copilot';

const CALLS = allBut([...UNWATCHED_TOOLS, ...NOTED_AT_END]);

/**
 * The matcher of each event. Only this spelling makes Copilot name the event in its payload, and VS Code reads it too.
 * With both spellings, each would run the hook twice.
 */
const EVENTS: Record<string, string | undefined> = {
  SessionStart: undefined,
  SessionEnd: undefined,
  UserPromptSubmit: undefined,
  PreToolUse: CALLS,
  PostToolUse: allBut(UNWATCHED_TOOLS),
  PostToolUseFailure: allBut(UNWATCHED_TOOLS),
  SubagentStart: undefined,
  SubagentStop: undefined,
  Stop: undefined,
  Notification: undefined,
};

export const copilot: Connector = {
  name: NAME,
  title: 'Copilot',
  source: SOURCE,
  alsoRecords: { [SOURCES.vscode]: 'VS Code' },
  advice:
    "VS Code's own agent mode is recorded too, also without Copilot CLI, if the hook is in ~/.copilot/hooks. If it went elsewhere, connect again without COPILOT_HOME.",

  // The folder itself proves nothing, as connecting creates it.
  isInstalled: (machine) =>
    isOnPath('copilot', machine) ||
    existsSync(join(copilotFolder(machine.env, machine.home), 'session-state')),

  readRegistration: (machine) =>
    readOwnFilesRegistration(
      [{ path: hooksFileOf(machine.env, machine.home), text: hooksText(machine) }],
      machine.store,
    ),
};

/** A shell string, never `exec`: Copilot denies a tool whose hook fails, and only a shell can guard against that. */
function hooksText({ platform, store }: Machine): string {
  const command =
    platform === 'win32'
      ? { powershell: powershellCommand(store, NAME) }
      : { bash: posixCommand(store, NAME) };
  const hooks = Object.entries(EVENTS).map(
    ([event, matcher]) =>
      [event, [{ type: 'command', matcher, ...command, timeoutSec: HOOK_TIMEOUT_SECONDS }]] as const,
  );
  return `${JSON.stringify({ version: 1, hooks: Object.fromEntries(hooks) }, null, 2)}\n`;
}
