/** Call ids for agents that send none. A call's end is paired with its start by its caller, tool and arguments. */
import type { OpenCall } from '../../model/open-call';
import { uniqueName } from '../../store/atomic-file';
import { shortHash } from '../../text/short-hash';

/** Agents may put the same arguments in another order at the end. */
const sortedKeys = (_: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export const signatureOf = (tool: string, input: unknown): string =>
  shortHash(JSON.stringify([tool, input], sortedKeys));

/** What stays the same when the user, or another hook, rewrites a call's arguments before it runs. */
export const targetOf = (tool: string, path = ''): string => shortHash(`${tool} ${path}`);

/** What a call is known by at both its ends. */
export interface CallMarks {
  signature: string;
  target: string;
}

export const newCallId = ({ signature, target }: CallMarks): string =>
  `${signature}-${uniqueName()}-${target}`;

export const hasSignature = (callId: string, signature: string): boolean =>
  callId.startsWith(`${signature}-`);

export const agentOf = (call: OpenCall): string | undefined => call.reporter.session.agent?.id;

/**
 * The call that has ended, among `open` ones, oldest first. Of one agent's twins the older was denied, or is the same
 * work. Between agents, only the first to begin has a sure owner, so it is closed first and claims no time in which it
 * may not have run. Without a twin its arguments were rewritten, and its target has to lead to a single agent.
 * `denied` gives the ids of the open calls that are known not to have run.
 */
export function pairedCall(
  open: OpenCall[],
  { signature, target }: CallMarks,
  denied: () => string[] = () => [],
): OpenCall | undefined {
  const running = open.filter(({ background }) => !background);
  const twins = running.filter(({ id }) => hasSignature(id, signature));
  const [first] = twins;
  if (first) return twins.findLast((twin) => agentOf(twin) === agentOf(first));
  const neverRan = denied();
  const alike = running.filter(({ id }) => id.endsWith(`-${target}`) && !neverRan.includes(id));
  return new Set(alike.map(agentOf)).size === 1 ? alike.at(-1) : undefined;
}
