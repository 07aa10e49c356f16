/** Closes the calls that no `call-end` closes: those that were denied or cut short, late saves, and background commands. */
import type { Settlement, Signal } from '../agents/kit/signal';
import { findChanges } from '../capture/watch-paths';
import type { OpenCall } from '../model/open-call';
import { clockLead } from '../store/clock';
import {
  agentPrefix,
  backgroundId,
  callKey,
  claimCall,
  keyOf,
  listOpenCalls,
  markCallMaybeDenied,
  openCallsOldestFirst,
  readOpenCall,
  readOpenCalls,
  sessionPrefix,
  sweepClosedCalls,
  updateCall,
} from '../store/open-calls';
import { shortHash } from '../text/short-hash';
import { closeCall } from './calls';
import { expireCall, isAbandoned } from './expire-calls';
import { isSaved, NOT_SAVED, restartedAfterSave, wasWrittenLate } from './late-saves';
import type { ReportContext } from './report-context';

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

/** Closes the background command that the agent knows by this name. */
export function endNamedBackground(context: ReportContext, name: string): void {
  for (const call of readOpenCalls(context.store, sessionPrefix(context.reporter))) {
    if (call.backgroundName === name) settleCall(context, keyOf(call), 'unclosed');
  }
}

/** Closes the background commands that the agent no longer lists. One without a name may be any that it does list. */
export function endUnlistedBackground(
  context: ReportContext,
  { which, running }: Extract<Signal, { type: 'background-list' }>,
): void {
  for (const key of keysOf(context, which)) {
    const { background, backgroundName } = readOpenCall(context.store, key) ?? {};
    const isListed = backgroundName === undefined ? running.length > 0 : running.includes(backgroundName);
    if (background && !isListed) settleCall(context, key, 'unclosed');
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
  // The record of a call that this hook run has closed stays on disk until the run's events are sent.
  if (!call || outbox.closedCalls.includes(key)) return;
  if (isAbandoned(call, context.now())) {
    // Left by an earlier run of this session. Anyone may have changed the file since.
    expireCall(store, key, call, context.now(), outbox);
  } else if (belongsToAnotherProcess(context, call)) {
    return;
  } else if (
    call.saveDue !== undefined &&
    !(as === 'abandoned' && wasWrittenLate(call, context.now(), clockLead(store)))
  ) {
    const claim = claimCall(store, key, 'ok', context.now());
    const isLate = wasWrittenLate(call, context.now(), clockLead(store));
    const isAwaited = context.now().getTime() <= call.saveDue && !isSaved(call, context.rulesFor(call));
    const end = { throughEditor: !isLate, gap: isAwaited ? NOT_SAVED : undefined };
    const isUnsure = isLate || call.mayBeSaved === true;
    if (claim) closeCall(context, { ...claim, recovered: claim.recovered || isUnsure }, call, end);
  } else if (as === 'abandoned') {
    if (isUntouchedEdit(context, call)) settleCall(context, key, 'unclosed');
    else expireCall(store, key, call, context.now(), outbox);
  } else if (as === 'maybe-denied') {
    markCallMaybeDenied(store, key);
  } else {
    const claim = claimCall(store, key, as, context.now());
    if (claim) closeCall(context, claim, call);
  }
}

/** An edit whose files are still as they were has changed nothing, however long ago it was left open. */
function isUntouchedEdit(context: ReportContext, call: OpenCall): boolean {
  return call.watch?.kind === 'paths' && findChanges(call.watch, [], context.rulesFor(call)).length === 0;
}

function keysOf({ store, reporter }: ReportContext, which: Settlement['which']): string[] {
  if (typeof which !== 'string') return which.calls.map((call) => callKey(reporter, call));
  const keys = listOpenCalls(store, which === 'session' ? sessionPrefix(reporter) : agentPrefix(reporter));
  return keys.filter((key) => which !== 'turn' || readOpenCall(store, key)?.reporter.turn === reporter.turn);
}

/** One session can be resumed in two terminals at once. */
function belongsToAnotherProcess({ agentProcess }: ReportContext, call: OpenCall): boolean {
  return (
    agentProcess !== undefined &&
    call.agentProcess !== undefined &&
    agentProcess.pid !== call.agentProcess.pid
  );
}
