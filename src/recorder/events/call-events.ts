import { writeTimeOf } from '../../capture/read-file';
import type { FoundChange } from '../../capture/watch-paths';
import type { AhpEvent, EventOf, Operation } from '../../protocol/events';
import {
  CAPTURE_EXTENSION,
  type CapturedCall,
  type CapturedChange,
  type CaptureExtension,
} from '../../protocol/extensions';
import { type Claim, type Ending, isReported, type OpenCall } from '../../store/open-calls';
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
    extensions: capture({ call: { kind: call.kind, folders: foldersOf(call) } }),
  };
}

/** Where a call that names no path is taken to write, also if its hook died before it had looked there. */
export function foldersOf({ kind, watch, origin: { session } }: OpenCall): string[] | undefined {
  if (kind === 'edit' || kind === 'spawn') return undefined;
  if (watch?.kind === 'folders') return watch.roots;
  return [session.cwd, ...(session.workspaceRoots ?? [])].filter((folder) => folder !== undefined);
}

type Closing = Pick<CapturedCall, 'folders' | 'gap' | 'background' | 'until' | 'throughEditor'> & {
  command?: string;
};

export function toolAfter(
  call: OpenCall,
  ending: Ending,
  time: string,
  { command, ...closing }: Closing = {},
): AhpEvent {
  // A spawn's arguments stand in one event only, which goes when the subagent is deleted.
  const input = call.kind === 'edit' ? call.input : { command };
  return {
    ...childOf(call, call.background ? 'stopped' : 'after', time),
    ...callMembers({ ...call, input }),
    ...RESULTS[ending],
    type: 'tool.after',
    items: [],
    extensions: capture({
      call: { kind: call.kind, ...closing, ...(call.background && { background: 'stopped' }) },
    }),
  };
}

/** A path has several changes in one call when a git operation is among them. Their times keep them in order. */
export function filesChanged(call: OpenCall, claim: Claim, changes: FoundChange[], time: Date): AhpEvent[] {
  const later = new Map<string, number>();
  return changes
    .toReversed()
    .map((found) => {
      const steps = later.get(found.path) ?? 0;
      later.set(found.path, steps + 1);
      return fileChanged(call, claim, found, steps, new Date(time.getTime() - steps).toISOString());
    })
    .reverse();
}

function fileChanged(
  call: OpenCall,
  claim: Claim,
  found: FoundChange,
  stepsAfter: number,
  time: string,
): AhpEvent {
  const { path, ...sides } = found;
  const change: CapturedChange = {
    // An edit often fails because someone else changed the file, so only a success is exact.
    claim: call.kind === 'edit' && claim.ending === 'ok' && !claim.recovered ? 'exact' : 'observed',
    call: call.id,
    since: call.since,
    ...sides,
    writtenAt: call.kind !== 'edit' && stepsAfter === 0 ? writeTimeOf(path) : undefined,
  };
  // The agent's late report of a call that we had given up is news, so it has an id of its own.
  const name = `${isReported(claim.ending) ? 'changed' : 'found'}${stepsAfter || ''}/${path}`;
  return {
    ...childOf(call, name, time),
    type: 'file.changed',
    changes: [{ path, operation: operationOf(found), agentCaused: true }],
    extensions: capture({ change }),
  };
}

export function operationOf({ before, after }: Pick<FoundChange, 'before' | 'after'>): Operation {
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
