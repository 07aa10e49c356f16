/** Narrows what changed during an edit to what its tool wrote, and says how sure we are of each file. */
import type { Call } from '../agents/kit/signal';
import { type AccountedChange, correctByAccount, withoutEditsToCome } from '../capture/edit-account';
import type { CaptureRules, FoundChange } from '../capture/watch-paths';
import type { OpenCall } from '../model/open-call';
import type { AhpEvent } from '../protocol/events';
import { type Claim, keyOf, readOpenCalls, sessionPrefix } from '../store/open-calls';
import type { Store } from '../store/paths';
import { filesChanged } from './events/call-events';
import { timeOfWrite } from './write-time';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- An ordinary edit must not pay for loading the diff.
const failedEdits = () => require('../capture/failed-edit') as typeof import('../capture/failed-edit');

/** `reported` is the call as the agent described it at its end. */
export function accountedChanges(
  store: Store,
  call: OpenCall,
  claim: Claim,
  reported: Call | undefined,
  found: FoundChange[],
  rules: CaptureRules,
): AccountedChange[] {
  const account = reported?.kind === 'edit' ? reported.account : call.account;
  const watch = call.watch?.kind === 'paths' ? call.watch : undefined;
  if (account && watch && found.length > 0 && (claim.ending === 'error' || claim.ending === 'cancelled')) {
    return failedEdits().changesOfFailedEdit(found, account, watch, rules);
  }
  if (!account || claim.ending !== 'ok')
    return found.map((change) => ({ change, isExact: true, hasWaited: false }));

  // Edits of one batch may all have written before the first reports its end, so the rest need not be someone else's.
  let crowded: Set<string> | undefined;
  const isCrowded = (path: string): boolean => (crowded ??= pathsOfOtherEdits(store, call)).has(path);
  const written = call.saveDue === undefined ? found : withoutEditsToCome(found, account);
  return correctByAccount(written, account, watch, rules, isCrowded);
}

function pathsOfOtherEdits(store: Store, call: OpenCall): Set<string> {
  const others = readOpenCalls(store, sessionPrefix(call.reporter)).filter(
    (other) => keyOf(other) !== keyOf(call),
  );
  return new Set(
    others.flatMap(({ watch }) => (watch?.kind === 'paths' ? watch.files.map(({ path }) => path) : [])),
  );
}

export function accountedEvents(
  call: OpenCall,
  claim: Claim,
  accounted: AccountedChange[],
  time: Date,
): AhpEvent[] {
  if (accounted.every(({ isExact, hasWaited }) => isExact && !hasWaited))
    return filesChanged(
      call,
      claim,
      accounted.map(({ change }) => change),
      time,
    );
  return accounted.flatMap(({ change, isExact, hasWaited }) => {
    // A corrected "before" is the file as the tool found it, so what others did until then lies outside the change.
    const since =
      (hasWaited ? timeOfWrite(change.path, call.since, time)?.toISOString() : undefined) ?? call.since;
    return filesChanged(
      { ...call, since },
      { ...claim, recovered: claim.recovered || !isExact },
      [change],
      time,
    );
  });
}
