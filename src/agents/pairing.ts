/** Call ids for agents that send none. A call's end is paired with its start by its caller, tool and arguments. */
import { listOpenCalls, type OpenCall, readOpenCall } from '../capture/open-calls';
import { shortHash } from '../capture/short-hash';
import { uniqueName } from '../store/atomic-file';
import type { Store } from '../store/paths';

/** Agents may put the same arguments in another order at the end. */
const sortedKeys = (_: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export const signatureOf = (tool: string, input: unknown): string =>
  shortHash(JSON.stringify([tool, input], sortedKeys));

export const newCallId = (signature: string): string => `${signature}-${uniqueName()}`;

export const hasSignature = (callId: string, signature: string): boolean =>
  callId.startsWith(`${signature}-`);

/** Those under an `agentPrefix` or a `sessionPrefix`, or else all of them. Oldest first. */
export function openCallsUnder(store: Store, prefix?: string): OpenCall[] {
  return listOpenCalls(store, prefix)
    .flatMap((key) => readOpenCall(store, key) ?? [])
    .sort((a, b) => a.since.localeCompare(b.since));
}

export const agentOf = (call: OpenCall): string | undefined => call.origin.session.agent?.id;

/**
 * The call that has ended, among `open` ones, oldest first. Of one agent's twins the older was denied, or is the same
 * work. Between agents, only the first to begin has a sure owner, so it is closed first and claims no time in which it
 * may not have run.
 */
export function pairedCall(open: OpenCall[], signature: string): OpenCall | undefined {
  const twins = open.filter(({ id, background }) => hasSignature(id, signature) && !background);
  const [first] = twins;
  return first && twins.findLast((twin) => agentOf(twin) === agentOf(first));
}
