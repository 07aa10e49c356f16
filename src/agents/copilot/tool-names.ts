/** A call has no id that hooks and the transcript share, and the two name its tool differently. */
import { shortHash } from '../../text/short-hash';
import { signatureOf } from '../kit/pairing';

/** The hooks' name for a tool, by its other names. */
const HOOK_NAMES: ReadonlyMap<string, string> = new Map([
  ['bash', 'Bash'],
  ['powershell', 'Bash'],
  ['PowerShell', 'Bash'],
  ['create', 'Write'],
  ['edit', 'Edit'],
  ['apply_patch', 'Edit'],
  ['str_replace_editor', 'Edit'],
  ['task', 'Agent'],
  ['Task', 'Agent'],
]);

export const hookNameOf = (tool: string): string => HOOK_NAMES.get(tool) ?? tool;

/** The same for a call in a hook's payload and in the transcript. */
export const callSignature = (tool: string, input: unknown): string => signatureOf(hookNameOf(tool), input);

/** A spawn leaves no open call to pair with, so its id is made of what its end and its subagent also know. */
export const spawnCallId = (
  signature: string,
  caller: string | undefined,
  turn: string | undefined,
): string => `${signature}-${shortHash(JSON.stringify([caller, turn]))}`;
