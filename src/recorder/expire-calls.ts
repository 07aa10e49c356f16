import type { OpenCall } from '../model/open-call';
import { Refusal } from '../model/refusal';
import { editedFolder } from '../store/edited-files';
import { logHookFault } from '../store/hook-log';
import { removeOlderThan } from '../store/leftovers';
import { claimCall, listOpenCalls, readOpenCall, removeCallRecord } from '../store/open-calls';
import type { Store } from '../store/paths';
import { isGone } from '../store/process-mark';
import { toolAfter, toolBefore } from './events/call-events';
import { type Outbox, send } from './outbox';

const CALL_LIFETIME_HOURS = 24;
const CALL_LIFETIME_MS = CALL_LIFETIME_HOURS * 60 * 60 * 1000;
/** How long an edited file waits for its agent's next step. */
const EDITED_FILE_LIFETIME_MS = 60 * 60 * 1000;

/** Whether no end can be expected any more: the agent's process is gone, or the call has been open for too long. */
export function isAbandoned(call: OpenCall, now: Date): boolean {
  return isGone(call.agentProcess) || now.getTime() - Date.parse(call.since) > CALL_LIFETIME_MS;
}

/** Delivers an unknown change for each call that a killed agent left open. It reads no project file. */
export function expireCalls(store: Store, now: Date): void {
  const outbox: Outbox = { events: [], closedCalls: [] };
  for (const key of listOpenCalls(store)) {
    const call = readOpenCall(store, key);
    if (!call) dropIfDamaged(store, key, now);
    else if (isAbandoned(call, now)) expireCall(store, key, call, now, outbox);
  }
  send(store, outbox);
  removeOlderThan(editedFolder(store), Date.now() - EDITED_FILE_LIFETIME_MS);
}

export function expireCall(store: Store, key: string, call: OpenCall, now: Date, outbox: Outbox): void {
  const claim = claimCall(store, key, 'expired', now);
  if (!claim) return;
  const hasAgentEnded = isGone(call.agentProcess) || !isAbandoned(call, now);
  const cause = hasAgentEnded
    ? 'The agent ended before this call was recorded'
    : `This call was still open after ${CALL_LIFETIME_HOURS} hours`;
  const gap =
    claim.ending === 'denied' || call.background ? undefined : `${cause}, so what it changed is not known.`;
  // The edit's paths are reported, because what other sessions saw change there meanwhile may have been its work.
  const folders = call.watch?.kind === 'paths' ? call.watch.files.map(({ path }) => path) : undefined;
  if (call.beginning) outbox.events.push(toolBefore(call));
  // The event is dated at the call's start. Dated now, it would be new activity of a session that may be long deleted.
  outbox.events.push(toolAfter(call, claim.ending, call.since, { gap, folders, until: now.toISOString() }));
  outbox.closedCalls.push(key);
}

function dropIfDamaged(store: Store, key: string, now: Date): void {
  const wasClosedMeanwhile = !listOpenCalls(store, key).includes(key);
  if (wasClosedMeanwhile) return;
  removeCallRecord(store, key);
  logHookFault(store, now, undefined, new Refusal('The record of an open call was damaged and was dropped.'));
}
