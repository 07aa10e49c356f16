/** Opens and closes tool calls: watches the disk from a call's start, and turns what changed into events at its end. */
import type { Call, Settlement, Signal } from '../agents/kit/signal';
import { correctByAccount } from '../capture/edit-account';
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
  keyOf,
  listOpenCalls,
  markCallMaybeDenied,
  openCall,
  openCallsOldestFirst,
  readOpenCall,
  readOpenCalls,
  sessionPrefix,
  sweepClosedCalls,
  updateCall,
} from '../store/open-calls';
import type { Store } from '../store/paths';
import { shortHash } from '../text/short-hash';
import { filesChanged, foldersOf, toolAfter, toolBefore } from './events/call-events';
import { expireCall, expireCalls, isAbandoned } from './expire-calls';
import { isSaved, NOT_SAVED, restartedAfterSave, saveDeadline, wasWrittenLate } from './late-saves';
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
  const record = toOpenCall(context, call);
  if (call.kind === 'edit') {
    openCall(context.store, {
      ...record,
      watch: watchPaths(call.paths, context.rulesFor(record), call.moves),
    });
  } else if (call.kind !== 'spawn') {
    // A call that a killed agent left open would otherwise count as overlapping this one.
    expireCalls(context.store, context.now());
    record.since = context.now().toISOString();
    if (!openCall(context.store, { ...record, beginning: true })) return;
    record.watch = beginWatch(record, call, context.rulesFor(record));
    updateCall(context.store, record);
  }
  context.outbox.events.push(toolBefore(record));
}

type CallEnd = Extract<Signal, { type: 'call-end' }>;

export function endCall(context: ReportContext, end: CallEnd): void {
  const { call, outcome, throughEditor } = end;
  if (call.kind === 'spawn') {
    context.outbox.events.push(toolAfter(toOpenCall(context, call), outcome, context.now().toISOString()));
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
  const record = claim.record ?? toOpenCall(context, call);
  closeCall(context, claim, record, end);
}

/**
 * Closes the session's edits whose save has arrived or is overdue. A save belongs to the oldest edit that awaits it.
 */
export function closeSavedEdits(context: ReportContext): void {
  const open = openCallsOldestFirst(context.store, sessionPrefix(context.reporter));
  for (const key of open.filter(({ saveDue }) => saveDue !== undefined).map(keyOf)) {
    // The call is read again, because closing an earlier edit may have given it a new "before".
    const call = readOpenCall(context.store, key);
    if (call?.saveDue === undefined) continue;
    const isOverdue = context.now().getTime() > call.saveDue;
    if (!isOverdue && !isSaved(call, context.rulesFor(call))) continue;
    settleCall(context, key, 'unclosed');
    if (!isOverdue) restartEditsAfterSave(context, call);
  }
}

function restartEditsAfterSave(context: ReportContext, saved: OpenCall): void {
  // Calls closed in this hook run are skipped. Their records are still on disk until their events are sent.
  const closed = new Set([keyOf(saved), ...context.outbox.closedCalls]);
  for (const call of readOpenCalls(context.store, sessionPrefix(context.reporter))) {
    const restarted = !closed.has(keyOf(call)) && restartedAfterSave(saved, call, context.rulesFor(call));
    if (restarted) updateCall(context.store, restarted);
  }
}

/** Closes a background command. The whole session is searched, because another of its agents may report the end. */
export function endBackground(context: ReportContext, call: string): void {
  for (const key of listOpenCalls(context.store, sessionPrefix(context.reporter))) {
    if (key.endsWith(shortHash(backgroundId(call)))) settleCall(context, key, 'unclosed');
  }
}

/** Ends open calls for which the agent will report no end. */
export function settleCalls(context: ReportContext, { which, as }: Settlement): void {
  for (const key of keysOf(context, which)) {
    // A background command stays open unless the whole session ends: it outlasts its turn, and is not denied along with
    // another call.
    const endsWholeSession = which === 'session' && (as === 'unclosed' || as === 'abandoned');
    const staysOpen = !endsWholeSession && readOpenCall(context.store, key)?.background;
    if (!staysOpen) settleCall(context, key, as);
  }
  if (typeof which === 'string') sweepClosedCalls(context.store, context.now());
}

function settleCall(context: ReportContext, key: string, as: Settlement['as']): void {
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
    if (claim) closeCall(context, { ...claim, recovered: claim.recovered || isUnsure }, call, end);
  } else if (as === 'abandoned') {
    expireCall(store, key, call, context.now(), outbox);
  } else if (as === 'maybe-denied') {
    markCallMaybeDenied(store, key);
  } else {
    const claim = claimCall(store, key, as, context.now());
    if (claim) closeCall(context, claim, call);
  }
}

/**
 * Compares the disk and queues the call's closing events. `end` is what the agent reported at the call's end, if any.
 */
function closeCall(
  context: ReportContext,
  claim: Claim,
  call: OpenCall,
  end: Partial<CallEnd> & { gap?: string } = {},
): void {
  const { call: reported, background: continuesInBackground = false, throughEditor } = end;
  // No `tool.before` has been sent if the call's start was missed, or if the hook died during the start.
  if (!claim.record || call.beginning) context.outbox.events.push(toolBefore(call));
  const isWatched = claim.ending !== 'denied' && !call.background;
  // Only a success proves that a path which was not watched has been written.
  const named = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.paths : [];
  const rules = context.rulesFor(call);
  const { changes: found, gap = end.gap } = isWatched ? endWatch(call, named, rules) : { changes: [] };
  const account = reported?.kind === 'edit' && claim.ending === 'ok' ? reported.account : undefined;
  const changes = account ? correctByAccount(found, account, rules) : found;
  const time = context.now();
  // The command's text is withheld if it wrote a secret, which the text probably holds, or if we could not see all that
  // it wrote.
  const mayLeakSecret =
    continuesInBackground ||
    gap !== undefined ||
    changes.some(({ before, after }) => [before, after].some(isWithheld));
  const command = reported?.kind === 'shell' && !mayLeakSecret ? reported.command : undefined;
  if (continuesInBackground)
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
      background: continuesInBackground ? 'started' : undefined,
      throughEditor,
    }),
  );
  context.outbox.closedCalls.push(claim.key);
}

const isWithheld = (state: FileState): boolean =>
  state.kind === 'unknown' && (state.reason === 'excluded' || state.reason === 'withheld');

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

function toOpenCall(context: ReportContext, call: Call): OpenCall {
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

/**
 * The arguments that are safe to store at a call's start. Of an edit that is the path, as the rest is file contents. A
 * command is stored only at the end, once we know that it wrote no secret.
 */
function inputOf(call: Call): OpenCall['input'] {
  if (call.kind === 'edit') return { path: call.paths[0] };
  return call.kind === 'spawn' ? { description: call.description, prompt: call.prompt } : {};
}
