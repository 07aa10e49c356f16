/** Call ids for agents that send none. A call's end is paired with its start by its caller, tool and arguments. */
import { agentPrefix, listOpenCalls, type Origin, readOpenCall } from '../capture/open-calls';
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

/** The newest open call with this signature: an older twin was denied, or is the same work. */
export function pairedCallId(store: Store, caller: Origin, signature: string): string | undefined {
  return listOpenCalls(store, agentPrefix(caller))
    .flatMap((key) => readOpenCall(store, key) ?? [])
    .filter(({ id, background }) => id.startsWith(`${signature}-`) && !background)
    .sort((a, b) => b.since.localeCompare(a.since))[0]?.id;
}
