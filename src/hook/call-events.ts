import { type Claim, type Ending, isReported, type OpenCall } from '../capture/open-calls';
import type { FoundChange } from '../capture/watch';
import type { AhpEvent, EventOf, Operation } from '../protocol/events';
import { CAPTURE_EXTENSION, type CapturedChange, type CaptureExtension } from '../protocol/extensions';
import { callEventId, envelope } from './envelope';

type Result = Pick<EventOf<'tool.after'>, 'outcome' | 'execution' | 'error'>;

const execution = { status: 'executed' } as const;

const RESULTS: Record<Ending, Result> = {
  ok: { outcome: 'ok', execution },
  // The agent's own error text may quote the file.
  error: { outcome: 'error', execution, error: { class: 'tool', message: 'The tool reported a failure.' } },
  cancelled: { outcome: 'cancelled', execution },
  denied: { outcome: 'denied', execution: { status: 'skipped', reason: 'policy' } },
  unclosed: { outcome: 'cancelled', execution },
  expired: { outcome: 'cancelled', execution },
};

export function toolBefore(call: OpenCall): AhpEvent {
  return {
    ...envelope(call.origin, callEventId(call.origin, call.id), call.since),
    ...callMembers(call),
    type: 'tool.before',
    extensions: capture({ call: { kind: call.kind } }),
  };
}

export function toolAfter(call: OpenCall, ending: Ending, time: string, gap?: string): AhpEvent {
  return {
    ...childOf(call, 'after', time),
    // A spawn's arguments stand in one event only, which goes when the subagent is deleted.
    ...callMembers(call.kind === 'spawn' ? { ...call, input: {} } : call),
    ...RESULTS[ending],
    type: 'tool.after',
    items: [],
    extensions: capture({ call: { kind: call.kind, gap } }),
  };
}

export function fileChanged(call: OpenCall, claim: Claim, found: FoundChange, time: string): AhpEvent {
  const { path, before, after } = found;
  const change: CapturedChange = {
    // An edit often fails because someone else changed the file, so only a success is exact.
    claim: claim.ending === 'ok' && !claim.recovered ? 'exact' : 'observed',
    call: call.id,
    since: call.since,
    before,
    after,
  };
  // The agent's late report of a call that we had given up is news, so it has an id of its own.
  const name = `${isReported(claim.ending) ? 'changed' : 'found'}/${path}`;
  return {
    ...childOf(call, name, time),
    type: 'file.changed',
    changes: [{ path, operation: operationOf(found), agentCaused: true }],
    extensions: capture({ change }),
  };
}

function operationOf({ before, after }: FoundChange): Operation {
  if (before.kind === 'absent') return 'create';
  return after.kind === 'absent' ? 'remove' : 'update';
}

function childOf(call: OpenCall, name: string, time: string) {
  const parentEventId = callEventId(call.origin, call.id);
  return { ...envelope(call.origin, `${parentEventId}/${name}`, time), parentEventId };
}

function callMembers({ id, tool, input }: OpenCall) {
  return { call: { id }, tool: { name: tool, input, origin: 'native' as const }, path: 'native' };
}

function capture(extension: CaptureExtension) {
  return { [CAPTURE_EXTENSION]: extension };
}
