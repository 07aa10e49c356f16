import type { Call, CallOutcome, Settlement } from '../agents/signal';
import {
  agentPrefix,
  callKey,
  type Claim,
  claimCall,
  doubtCall,
  isAbandoned,
  listOpenCalls,
  type OpenCall,
  openCall,
  type Origin,
  readOpenCall,
  sessionPrefix,
  sweepClosedCalls,
} from '../capture/open-calls';
import type { ProcessMark } from '../capture/process-mark';
import { type CaptureRules, findChanges, watchPaths } from '../capture/watch';
import type { Store } from '../store/paths';
import { fileChanged, toolAfter, toolBefore } from './call-events';
import { expireCall } from './expire';
import type { Outbox } from './outbox';

/** What the signals of one hook run share. */
export interface Run {
  store: Store;
  origin: Origin;
  agentProcess?: ProcessMark;
  now(): Date;
  rulesFor(origin: Origin): CaptureRules;
  outbox: Outbox;
}

export function startCall(run: Run, call: Call): void {
  const record = describe(run, call);
  if (call.kind === 'edit') {
    openCall(run.store, { ...record, watch: watchPaths(call.paths, run.rulesFor(run.origin)) });
  }
  run.outbox.events.push(toolBefore(record));
}

export function endCall(run: Run, call: Call, outcome: CallOutcome): void {
  if (call.kind === 'spawn') {
    run.outbox.events.push(toolAfter(describe(run, call), outcome, run.now().toISOString()));
    return;
  }
  const claim = claimCall(run.store, callKey(run.origin, call.id), outcome, run.now());
  if (!claim) return;
  const record = claim.record ?? describe(run, call);
  if (!claim.record) run.outbox.events.push(toolBefore(record));
  // Only a success proves that a path which was not watched has been written.
  close(run, claim, record, outcome === 'ok' ? call.paths : []);
}

export function settleCalls(run: Run, { which, as }: Settlement): void {
  const { store, outbox } = run;
  for (const key of keysOf(run, which)) {
    const call = readOpenCall(store, key);
    if (!call) continue;
    if (isAbandoned(call, run.now())) {
      // Left by an earlier run of this session. Anyone may have changed the file since.
      expireCall(store, key, call, run.now(), outbox);
    } else if (belongsToAnotherProcess(run, call)) {
      continue;
    } else if (as === 'maybe-denied') {
      doubtCall(store, key);
    } else {
      const claim = claimCall(store, key, as, run.now());
      if (claim) close(run, claim, call, []);
    }
  }
  if (typeof which === 'string') sweepClosedCalls(store, run.now());
}

function close(run: Run, claim: Claim, call: OpenCall, paths: string[]): void {
  const changes = claim.ending === 'denied' ? [] : findChanges(call.watch, paths, run.rulesFor(call.origin));
  const time = run.now().toISOString();
  run.outbox.events.push(...changes.map((change) => fileChanged(call, claim, change, time)));
  run.outbox.events.push(toolAfter(call, claim.ending, time));
  run.outbox.closedCalls.push(claim.key);
}

function keysOf({ store, origin }: Run, which: Settlement['which']): string[] {
  if (typeof which !== 'string') return which.calls.map((call) => callKey(origin, call));
  return listOpenCalls(store, which === 'agent' ? agentPrefix(origin) : sessionPrefix(origin));
}

/** One session can be resumed in two terminals at once. */
function belongsToAnotherProcess({ agentProcess }: Run, call: OpenCall): boolean {
  return (
    agentProcess !== undefined &&
    call.agentProcess !== undefined &&
    agentProcess.pid !== call.agentProcess.pid
  );
}

/** An edit's input is its path alone: its other arguments are contents, and may be a secret's. */
function describe(run: Run, call: Call): OpenCall {
  return {
    origin: run.origin,
    id: call.id,
    tool: call.tool,
    kind: call.kind,
    input:
      call.kind === 'edit' ? { path: call.paths[0] } : { description: call.description, prompt: call.prompt },
    since: run.now().toISOString(),
    agentProcess: run.agentProcess,
  };
}
