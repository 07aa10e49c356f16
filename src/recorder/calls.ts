import type { Call, Settlement, Signal } from '../agents/kit/signal';
import { byAccount } from '../capture/edit-account';
import type { FolderRules } from '../capture/folders/area';
import { realPathOf } from '../capture/real-path';
import { watchPaths } from '../capture/watch-paths';
import type { CapturedSide } from '../protocol/extensions';
import {
  agentPrefix,
  backgroundId,
  callKey,
  type Claim,
  claimCall,
  doubtCall,
  isAbandoned,
  keyOf,
  listOpenCalls,
  type OpenCall,
  openCall,
  openCallsUnder,
  type Origin,
  readOpenCall,
  readOpenCalls,
  sessionPrefix,
  sweepClosedCalls,
  updateCall,
} from '../store/open-calls';
import type { Store } from '../store/paths';
import type { ProcessMark } from '../store/process-mark';
import { shortHash } from '../text/short-hash';
import { filesChanged, foldersOf, toolAfter, toolBefore } from './events/call-events';
import { expireCall, expireCalls } from './expire-calls';
import { isSaved, NOT_SAVED, saveDeadline, startingAfter, wasWrittenLate } from './late-saves';
import type { Outbox } from './outbox';
import { beginWatch, endWatch } from './watching';

/** What the signals of one hook run share. */
export interface Run {
  store: Store;
  origin: Origin;
  agentProcess?: ProcessMark;
  now(): Date;
  rulesFor(call: OpenCall): FolderRules;
  outbox: Outbox;
}

export function startCall(run: Run, call: Call): void {
  const record = describe(run, call);
  if (call.kind === 'edit') {
    openCall(run.store, { ...record, watch: watchPaths(call.paths, run.rulesFor(record), call.moves) });
  } else if (call.kind !== 'spawn') {
    // A killed agent's call would otherwise count as running beside this one.
    expireCalls(run.store, run.now());
    record.since = run.now().toISOString();
    if (!openCall(run.store, { ...record, beginning: true })) return;
    record.watch = beginWatch(record, run.rulesFor(record));
    updateCall(run.store, record);
  }
  run.outbox.events.push(toolBefore(record));
}

type CallEnd = Extract<Signal, { type: 'call-end' }>;

export function endCall(run: Run, end: CallEnd): void {
  const { call, outcome, throughEditor } = end;
  if (call.kind === 'spawn') {
    run.outbox.events.push(toolAfter(describe(run, call), outcome, run.now().toISOString()));
    return;
  }
  const key = callKey(run.origin, call.id);
  const open = throughEditor && outcome === 'ok' ? readOpenCall(run.store, key) : undefined;
  if (open && !isSaved(open, run.rulesFor(open))) {
    updateCall(run.store, { ...open, saveDue: saveDeadline(run.now()) });
    return;
  }
  const claim = claimCall(run.store, key, outcome, run.now());
  if (!claim) return;
  const record = claim.record ?? describe(run, call);
  close(run, claim, record, end);
}

/** Closes the session's edits whose save has come, or is overdue. A save goes to the oldest that waits for it. */
export function closeSavedEdits(run: Run): void {
  const open = openCallsUnder(run.store, sessionPrefix(run.origin));
  for (const key of open.filter(({ saveDue }) => saveDue !== undefined).map(keyOf)) {
    // Closing an earlier one may have moved it.
    const call = readOpenCall(run.store, key);
    if (call?.saveDue === undefined) continue;
    const isOverdue = run.now().getTime() > call.saveDue;
    if (!isOverdue && !isSaved(call, run.rulesFor(call))) continue;
    settle(run, key, 'unclosed');
    if (!isOverdue) moveEditsPast(run, call);
  }
}

function moveEditsPast(run: Run, saved: OpenCall): void {
  // A closed call keeps its record until its events are sent.
  const closed = new Set([keyOf(saved), ...run.outbox.closedCalls]);
  for (const call of readOpenCalls(run.store, sessionPrefix(run.origin))) {
    const moved = !closed.has(keyOf(call)) && startingAfter(saved, call, run.rulesFor(call));
    if (moved) updateCall(run.store, moved);
  }
}

/** The report may come from another agent of the session than the one that made the call. */
export function endBackground(run: Run, call: string): void {
  for (const key of listOpenCalls(run.store, sessionPrefix(run.origin))) {
    if (key.endsWith(shortHash(backgroundId(call)))) settle(run, key, 'unclosed');
  }
}

export function settleCalls(run: Run, { which, as }: Settlement): void {
  for (const key of keysOf(run, which)) {
    // A background command outlasts its turn, and was not refused with another call.
    const endsAll = which === 'session' && (as === 'unclosed' || as === 'abandoned');
    const isSpared = !endsAll && readOpenCall(run.store, key)?.background;
    if (!isSpared) settle(run, key, as);
  }
  if (typeof which === 'string') sweepClosedCalls(run.store, run.now());
}

function settle(run: Run, key: string, as: Settlement['as']): void {
  const { store, outbox } = run;
  const call = readOpenCall(store, key);
  if (!call) return;
  if (isAbandoned(call, run.now())) {
    // Left by an earlier run of this session. Anyone may have changed the file since.
    expireCall(store, key, call, run.now(), outbox);
  } else if (belongsToAnotherProcess(run, call)) {
    return;
  } else if (call.saveDue !== undefined) {
    const claim = claimCall(store, key, 'ok', run.now());
    const isLate = wasWrittenLate(call, run.now());
    const isAwaited = run.now().getTime() <= call.saveDue && !isSaved(call, run.rulesFor(call));
    const end = { throughEditor: !isLate, gap: isAwaited ? NOT_SAVED : undefined };
    const isUnsure = isLate || call.mayBeSaved === true;
    if (claim) close(run, { ...claim, recovered: claim.recovered || isUnsure }, call, end);
  } else if (as === 'abandoned') {
    expireCall(store, key, call, run.now(), outbox);
  } else if (as === 'maybe-denied') {
    doubtCall(store, key);
  } else {
    const claim = claimCall(store, key, as, run.now());
    if (claim) close(run, claim, call);
  }
}

/** `end` is what the agent said of the call at its end. */
function close(run: Run, claim: Claim, call: OpenCall, end: Partial<CallEnd> & { gap?: string } = {}): void {
  const { call: reported, background: goesOn = false, throughEditor } = end;
  // Its start was missed, or that hook died.
  if (!claim.record || call.beginning) run.outbox.events.push(toolBefore(call));
  const isWatched = claim.ending !== 'denied' && !call.background;
  // Only a success proves that a path which was not watched has been written.
  const named = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.paths : [];
  const rules = run.rulesFor(call);
  const { changes: found, gap = end.gap } = isWatched ? endWatch(call, named, rules) : { changes: [] };
  const account = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.account : undefined;
  const changes = account ? byAccount(found, account, rules) : found;
  const time = run.now();
  // A command that wrote a secret probably holds it, and one that we could not follow may have written one.
  const isTelling =
    goesOn || gap !== undefined || changes.some(({ before, after }) => [before, after].some(isWithheld));
  const command = reported?.kind === 'shell' && !isTelling ? reported.command : undefined;
  if (goesOn)
    openCall(run.store, { ...call, watch: undefined, beginning: false, background: foldersOf(call) ?? [] });

  run.outbox.events = run.outbox.events.concat(filesChanged(call, claim, changes, time));
  run.outbox.events.push(
    toolAfter(call, claim.ending, time.toISOString(), {
      command,
      gap,
      background: goesOn ? 'started' : undefined,
      throughEditor,
    }),
  );
  run.outbox.closedCalls.push(claim.key);
}

const isWithheld = (side: CapturedSide): boolean =>
  side.kind === 'unknown' && (side.reason === 'excluded' || side.reason === 'withheld');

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

function describe(run: Run, call: Call): OpenCall {
  const { id, tool, kind } = call;
  return {
    origin: run.origin,
    id,
    tool,
    kind,
    input: inputOf(call),
    folder: kind === 'shell' && call.folder !== undefined ? realPathOf(call.folder) : undefined,
    since: run.now().toISOString(),
    agentProcess: run.agentProcess,
  };
}

/** An edit's other arguments are contents, and a command is not written before we know what it changed. */
function inputOf(call: Call): OpenCall['input'] {
  if (call.kind === 'edit') return { path: call.paths[0] };
  return call.kind === 'spawn' ? { description: call.description, prompt: call.prompt } : {};
}
