/**
 * Some agents also run the hooks that were installed for another, and send them payloads of their own. Environment
 * variables pass from one agent to the next, so only the payload's shape tells which agent sent it.
 */
import type { Store } from '../store/paths';
import type { Agent } from './kit/define-agent';
import { fieldsOf } from './kit/payload';
import { agentNamed, allAgents } from './registry';

/** The agent that sent a payload to the hook installed for `hook`. Nothing if we do not know that name. */
export function senderOf(hook: string, input: unknown, store: Store): Agent | undefined {
  const owner = agentNamed(hook);
  const payload = fieldsOf(input);
  if (!owner?.mayBeFromAnotherAgent?.(payload)) return owner;
  const borrowers = allAgents().filter(({ borrowedHooks }) => borrowedHooks?.of.includes(hook));
  return (
    borrowers.find(({ borrowedHooks }) => borrowedHooks?.recognizes?.(payload, store)) ??
    borrowers.find(({ borrowedHooks }) => !borrowedHooks?.recognizes) ??
    owner
  );
}

/** Whether the payload came to a borrowed hook, and is recorded through the sender's own. */
export function reportsThroughOwnHook(sender: Agent, hook: string, env: NodeJS.ProcessEnv): boolean {
  return sender.name !== hook && sender.borrowedHooks?.areRedundant?.(env) === true;
}
