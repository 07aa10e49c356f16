import type { Call, Settlement, Signal } from '../agents/kit/signal';
import { byAccount } from '../capture/edit-account';
import type { FolderRules } from '../capture/folders/area';
import { realPathOf } from '../capture/real-path';
import { watchPaths } from '../capture/watch-paths';
import type { FileState } from '../model/file-state';
import type { OpenCall, ProcessMark, Reporter } from '../model/open-call';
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
  openCall,
  openCallsUnder,
  readOpenCall,
  readOpenCalls,
  sessionPrefix,
  sweepClosedCalls,
  updateCall,
} from '../store/open-calls';
import type { Store } from '../store/paths';
import { shortHash } from '../text/short-hash';
import { filesChanged, foldersOf, toolAfter, toolBefore } from './events/call-events';
import { expireCall, expireCalls } from './expire-calls';
import { isSaved, NOT_SAVED, saveDeadline, startingAfter, wasWrittenLate } from './late-saves';
import type { Outbox } from './outbox';
import { beginWatch, endWatch } from './watching';

/** What the signals of one hook run share. */
export interface ReportContext {
  store: Store;
  reporter: Reporter;
  agentProcess?: ProcessMark;
  now(): Date;
  rulesFor(call: OpenCall): FolderRules;
  outbox: Outbox;
}

export function startCall(context: ReportContext, call: Call): void {
  const record = describe(context, call);
  if (call.kind === 'edit') {
    openCall(context.store, {
      ...record,
      watch: watchPaths(call.paths, context.rulesFor(record), call.moves),
    });
  } else if (call.kind !== 'spawn') {
    // A killed agent's call would otherwise count as running beside this one.
    expireCalls(context.store, context.now());
    record.since = context.now().toISOString();
    if (!openCall(context.store, { ...record, beginning: true })) return;
    record.watch = beginWatch(record, context.rulesFor(record));
    updateCall(context.store, record);
  }
  context.outbox.events.push(toolBefore(record));
}

type CallEnd = Extract<Signal, { type: 'call-end' }>;

export function endCall(context: ReportContext, end: CallEnd): void {
  const { call, outcome, throughEditor } = end;
  if (call.kind === 'spawn') {
    context.outbox.events.push(toolAfter(describe(context, call), outcome, context.now().toISOString()));
    return;
  }
  const key = callKey(context.reporter, call.id);
  const open = throughEditor && outcome === 'ok' ? readOpenCall(context.store, key) : undefined;
  if (open && !isSaved(open, context.rulesFor(open))) {
    updateCall(context.store, { ...open, saveDue: saveDeadline(context.now()) });
    return;
  }
  const claim = claimCall(context.store, key, outcome, context.now());
  if (!claim) return;
  const record = claim.record ?? describe(context, call);
  close(context, claim, record, end);
}

/** Closes the session's edits whose save has come, or is overdue. A save goes to the oldest that waits for it. */
export function closeSavedEdits(context: ReportContext): void {
  const open = openCallsUnder(context.store, sessionPrefix(context.reporter));
  for (const key of open.filter(({ saveDue }) => saveDue !== undefined).map(keyOf)) {
    // Closing an earlier one may have moved it.
    const call = readOpenCall(context.store, key);
    if (call?.saveDue === undefined) continue;
    const isOverdue = context.now().getTime() > call.saveDue;
    if (!isOverdue && !isSaved(call, context.rulesFor(call))) continue;
    settle(context, key, 'unclosed');
    if (!isOverdue) moveEditsPast(context, call);
  }
}

function moveEditsPast(context: ReportContext, saved: OpenCall): void {
  // A closed call keeps its record until its events are sent.
  const closed = new Set([keyOf(saved), ...context.outbox.closedCalls]);
  for (const call of readOpenCalls(context.store, sessionPrefix(context.reporter))) {
    const moved = !closed.has(keyOf(call)) && startingAfter(saved, call, context.rulesFor(call));
    if (moved) updateCall(context.store, moved);
  }
}

/** The report may come from another agent of the session than the one that made the call. */
export function endBackground(context: ReportContext, call: string): void {
  for (const key of listOpenCalls(context.store, sessionPrefix(context.reporter))) {
    if (key.endsWith(shortHash(backgroundId(call)))) settle(context, key, 'unclosed');
  }
}

export function settleCalls(context: ReportContext, { which, as }: Settlement): void {
  for (const key of keysOf(context, which)) {
    // A background command outlasts its turn, and was not refused with another call.
    const endsAll = which === 'session' && (as === 'unclosed' || as === 'abandoned');
    const isSpared = !endsAll && readOpenCall(context.store, key)?.background;
    if (!isSpared) settle(context, key, as);
  }
  if (typeof which === 'string') sweepClosedCalls(context.store, context.now());
}

function settle(context: ReportContext, key: string, as: Settlement['as']): void {
  const { store, outbox } = context;
  const call = readOpenCall(store, key);
  if (!call) return;
  if (isAbandoned(call, context.now())) {
    // Left by an earlier run of this session. Anyone may have changed the file since.
    expireCall(store, key, call, context.now(), outbox);
  } else if (belongsToAnotherProcess(context, call)) {
    return;
  } else if (call.saveDue !== undefined) {
    const claim = claimCall(store, key, 'ok', context.now());
    const isLate = wasWrittenLate(call, context.now());
    const isAwaited = context.now().getTime() <= call.saveDue && !isSaved(call, context.rulesFor(call));
    const end = { throughEditor: !isLate, gap: isAwaited ? NOT_SAVED : undefined };
    const isUnsure = isLate || call.mayBeSaved === true;
    if (claim) close(context, { ...claim, recovered: claim.recovered || isUnsure }, call, end);
  } else if (as === 'abandoned') {
    expireCall(store, key, call, context.now(), outbox);
  } else if (as === 'maybe-denied') {
    doubtCall(store, key);
  } else {
    const claim = claimCall(store, key, as, context.now());
    if (claim) close(context, claim, call);
  }
}

/** `end` is what the agent said of the call at its end. */
function close(
  context: ReportContext,
  claim: Claim,
  call: OpenCall,
  end: Partial<CallEnd> & { gap?: string } = {},
): void {
  const { call: reported, background: goesOn = false, throughEditor } = end;
  // Its start was missed, or that hook died.
  if (!claim.record || call.beginning) context.outbox.events.push(toolBefore(call));
  const isWatched = claim.ending !== 'denied' && !call.background;
  // Only a success proves that a path which was not watched has been written.
  const named = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.paths : [];
  const rules = context.rulesFor(call);
  const { changes: found, gap = end.gap } = isWatched ? endWatch(call, named, rules) : { changes: [] };
  const account = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.account : undefined;
  const changes = account ? byAccount(found, account, rules) : found;
  const time = context.now();
  // A command that wrote a secret probably holds it, and one that we could not follow may have written one.
  const mayLeakSecret =
    goesOn || gap !== undefined || changes.some(({ before, after }) => [before, after].some(isWithheld));
  const command = reported?.kind === 'shell' && !mayLeakSecret ? reported.command : undefined;
  if (goesOn)
    openCall(context.store, {
      ...call,
      watch: undefined,
      beginning: false,
      background: foldersOf(call) ?? [],
    });

  context.outbox.events = context.outbox.events.concat(filesChanged(call, claim, changes, time));
  context.outbox.events.push(
    toolAfter(call, claim.ending, time.toISOString(), {
      command,
      gap,
      background: goesOn ? 'started' : undefined,
      throughEditor,
    }),
  );
  context.outbox.closedCalls.push(claim.key);
}

const isWithheld = (side: FileState): boolean =>
  side.kind === 'unknown' && (side.reason === 'excluded' || side.reason === 'withheld');

function keysOf({ store, reporter }: ReportContext, which: Settlement['which']): string[] {
  if (typeof which !== 'string') return which.calls.map((call) => callKey(reporter, call));
  return listOpenCalls(store, which === 'agent' ? agentPrefix(reporter) : sessionPrefix(reporter));
}

/** One session can be resumed in two terminals at once. */
function belongsToAnotherProcess({ agentProcess }: ReportContext, call: OpenCall): boolean {
  return (
    agentProcess !== undefined &&
    call.agentProcess !== undefined &&
    agentProcess.pid !== call.agentProcess.pid
  );
}

function describe(context: ReportContext, call: Call): OpenCall {
  const { id, tool, kind } = call;
  return {
    reporter: context.reporter,
    id,
    tool,
    kind,
    input: inputOf(call),
    folder: kind === 'shell' && call.folder !== undefined ? realPathOf(call.folder) : undefined,
    since: context.now().toISOString(),
    agentProcess: context.agentProcess,
  };
}

/** An edit's other arguments are contents, and a command is not written before we know what it changed. */
function inputOf(call: Call): OpenCall['input'] {
  if (call.kind === 'edit') return { path: call.paths[0] };
  return call.kind === 'spawn' ? { description: call.description, prompt: call.prompt } : {};
}
