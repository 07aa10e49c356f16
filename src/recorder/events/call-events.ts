import { writeTimeOf } from '../../capture/read-file';
import type { FoundChange } from '../../capture/watch-paths';
import { toCapturedSide } from '../../model/file-state';
import { type Ending, isEndingFromAgent, type OpenCall } from '../../model/open-call';
import { operationOf } from '../../model/receipt';
import type { AhpEvent, EventOf } from '../../protocol/events';
import {
  CAPTURE_EXTENSION,
  type CapturedCall,
  type CapturedChange,
  type CaptureExtension,
} from '../../protocol/extensions';
import type { Claim } from '../../store/open-calls';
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

export function toolBefore(call: OpenCall, checkouts?: CapturedCall['checkouts']): AhpEvent {
  return {
    ...envelope(call.reporter, callEventId(call.reporter, call.id), call.since),
    ...callMembers(call),
    type: 'tool.before',
    extensions: captureExtensions({
      call: { kind: call.kind, folders: foldersOf(call), checkouts, ...factsOfWatch(call) },
    }),
  };
}

function factsOfWatch({ watch }: OpenCall): Pick<CapturedCall, 'worktrees' | 'words'> {
  if (watch?.kind !== 'folders') return {};
  const existing = watch.areas.filter(({ worktree }) => worktree).map(({ root }) => root);
  const worktrees = [...existing, ...(watch.newWorktrees ?? [])];
  return { worktrees: worktrees.length > 0 ? worktrees : undefined, words: watch.words };
}

/**
 * The folders in which a call that names no path is assumed to write. If its hook died before it had watched any, these
 * are the session's folders.
 */
export function foldersOf({ kind, watch, reporter: { session } }: OpenCall): string[] | undefined {
  if (kind === 'edit' || kind === 'spawn') return undefined;
  if (watch?.kind === 'folders') return watch.roots;
  return [session.cwd, ...(session.workspaceRoots ?? [])].filter((folder) => folder !== undefined);
}

type Closing = Pick<
  CapturedCall,
  'folders' | 'gap' | 'background' | 'until' | 'throughEditor' | 'checkouts' | 'message'
> & {
  command?: string;
};

export function toolAfter(
  call: OpenCall,
  ending: Ending,
  time: string,
  { command, ...closing }: Closing = {},
): AhpEvent {
  // A spawn's arguments are only in its `tool.before`, which is erased when the subagent is deleted.
  const input = call.kind === 'edit' ? call.input : { command };
  return {
    ...childEnvelope(call, call.background ? 'stopped' : 'after', time),
    ...callMembers({ ...call, input }),
    ...RESULTS[ending],
    type: 'tool.after',
    items: [],
    extensions: captureExtensions({
      call: { kind: call.kind, ...closing, ...(call.background && { background: 'stopped' }) },
    }),
  };
}

/**
 * A path has several changes in one call when a git operation is among them. They are dated one millisecond apart, to
 * keep them in order.
 */
export function filesChanged(call: OpenCall, claim: Claim, changes: FoundChange[], time: Date): AhpEvent[] {
  const laterChangesByPath = new Map<string, number>();
  return changes
    .toReversed()
    .map((found) => {
      const changesAfter = laterChangesByPath.get(found.path) ?? 0;
      laterChangesByPath.set(found.path, changesAfter + 1);
      return fileChanged(
        call,
        claim,
        found,
        changesAfter,
        new Date(time.getTime() - changesAfter).toISOString(),
      );
    })
    .reverse();
}

function fileChanged(
  call: OpenCall,
  claim: Claim,
  found: FoundChange,
  changesAfter: number,
  time: string,
): AhpEvent {
  const { path, before, after, ...circumstances } = found;
  const change: CapturedChange = {
    // An edit often fails because someone else changed the file, so only a success is exact.
    claim: call.kind === 'edit' && claim.ending === 'ok' && !claim.recovered ? 'exact' : 'observed',
    call: call.id,
    since: call.since,
    before: toCapturedSide(before),
    after: toCapturedSide(after),
    ...circumstances,
    writtenAt: call.kind !== 'edit' && changesAfter === 0 ? writeTimeOf(path) : undefined,
  };
  // An agent may report the end of a call that we have already closed. A different id keeps the ledger from taking
  // those changes for duplicates.
  const name = `${isEndingFromAgent(claim.ending) ? 'changed' : 'found'}${changesAfter || ''}/${path}`;
  return {
    ...childEnvelope(call, name, time),
    type: 'file.changed',
    changes: [{ path, operation: operationOf(found), agentCaused: true }],
    extensions: captureExtensions({ change }),
  };
}

function childEnvelope(call: OpenCall, name: string, time: string) {
  const parentEventId = callEventId(call.reporter, call.id);
  return { ...envelope(call.reporter, `${parentEventId}/${name}`, time), parentEventId };
}

function callMembers({ id, tool, input }: OpenCall) {
  return { call: { id }, tool: { name: tool, input, origin: 'native' as const }, path: 'native' };
}

function captureExtensions(extension: CaptureExtension) {
  return { [CAPTURE_EXTENSION]: extension };
}
