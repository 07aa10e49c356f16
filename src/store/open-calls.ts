/**
 * The calls that have begun, as files in `store.calls`:
 *
 *   <key>.call   the record, from the call's start until its closing events are in the inbox
 *   <key>.claim  made exclusively by whoever closes the call. It stays for a while, so that a
 *                repeated hook finds the call closed and does not take it for one never opened
 *   <key>.doubt  the call may have been denied
 *   <name>.once  an event that reaches several of our hooks has been taken by one
 *
 * A record beside the claim of a dead process is a closing that crashed, and may be taken over.
 */
import { existsSync, mkdirSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Ending,
  isEndingFromAgent,
  type OpenCall,
  type ProcessMark,
  type Reporter,
} from '../model/open-call';
import { codeOf } from '../model/refusal';
import { shortHash } from '../text/short-hash';
import { writeAtomically } from './atomic-file';
import { namesIn } from './folder';
import { readJson } from './json-file';
import type { Store } from './paths';
import { isGone, markProcess } from './process-mark';

const CLAIM_LIFETIME_MS = 10 * 60 * 1000;
const RECORD_SUFFIX = '.call';

export interface Claim {
  key: string;
  ending: Ending;
  /** An earlier attempt to close the call crashed. `ending` is from that attempt, and files may have changed since. */
  recovered: boolean;
  /** Missing for a call whose start was not recorded. */
  record?: OpenCall;
}

/** The released format calls the reporter `origin`. */
type CallFile = Omit<OpenCall, 'reporter'> & { origin: Reporter };

const toCallFile = ({ reporter, ...rest }: OpenCall): CallFile => ({ origin: reporter, ...rest });

const fromCallFile = ({ origin, ...rest }: CallFile): OpenCall => ({ reporter: origin, ...rest });

interface ClaimFile {
  ending?: Ending;
  holder?: ProcessMark;
}

export function sessionPrefix({ source, session }: Reporter): string {
  return `${shortHash(`${source} ${session.id}`)}-`;
}

export function agentPrefix(reporter: Reporter): string {
  return `${sessionPrefix(reporter)}${shortHash(reporter.session.agent?.id ?? '')}-`;
}

export function callKey(reporter: Reporter, call: string): string {
  return agentPrefix(reporter) + shortHash(call);
}

export const backgroundId = (call: string): string => `${call}/background`;

export const keyOf = ({ reporter, id, background }: OpenCall): string =>
  callKey(reporter, background ? backgroundId(id) : id);

/** Returns false, and changes nothing, if the call is already open or closed: the first "before" must stand. */
export function openCall(store: Store, call: OpenCall): boolean {
  const path = join(store.calls, keyOf(call));
  if (existsSync(path + RECORD_SUFFIX) || existsSync(`${path}.claim`)) return false;
  makeCallsFolder(store);
  updateCall(store, call);
  return true;
}

export function updateCall(store: Store, call: OpenCall): void {
  writeAtomically(join(store.calls, keyOf(call) + RECORD_SUFFIX), JSON.stringify(toCallFile(call)));
}

export function listOpenCalls(store: Store, prefix = ''): string[] {
  return namesIn(store.calls)
    .filter((name) => name.startsWith(prefix) && name.endsWith(RECORD_SUFFIX))
    .map((name) => name.slice(0, -RECORD_SUFFIX.length));
}

export function readOpenCall(store: Store, key: string): OpenCall | undefined {
  const record = readJson(join(store.calls, key + RECORD_SUFFIX)) as CallFile | undefined;
  return record && fromCallFile(record);
}

/** The open calls whose keys start with an `agentPrefix` or a `sessionPrefix`, or all of them. */
export function readOpenCalls(store: Store, prefix?: string): OpenCall[] {
  return listOpenCalls(store, prefix).flatMap((key) => readOpenCall(store, key) ?? []);
}

/** As `readOpenCalls`, oldest first. */
export function openCallsOldestFirst(store: Store, prefix?: string): OpenCall[] {
  return readOpenCalls(store, prefix).sort((a, b) => a.since.localeCompare(b.since));
}

/** Notes that the call may have been denied. It then closes as `denied`, unless the agent reports that it ran. */
export function markCallMaybeDenied(store: Store, key: string): void {
  writeFileSync(join(store.calls, `${key}.doubt`), '', { mode: 0o600 });
}

/** Takes the right to close a call. Undefined if the call is already closed, or a living process is closing it. */
export function claimCall(store: Store, key: string, proposed: Ending, now: Date): Claim | undefined {
  const path = join(store.calls, `${key}.claim`);
  const writeClaim = (ending: Ending, flag: 'wx' | 'w') =>
    writeFileSync(path, JSON.stringify({ ending, holder: markProcess(process.pid) }), { flag, mode: 0o600 });
  const isDoubted = !isEndingFromAgent(proposed) && existsSync(join(store.calls, `${key}.doubt`));
  const ending = isDoubted ? 'denied' : proposed;

  makeCallsFolder(store);
  try {
    writeClaim(ending, 'wx');
    return { key, ending, recovered: false, record: readOpenCall(store, key) };
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }

  const earlier = (readJson(path) ?? {}) as ClaimFile;
  // A full disk or a kill can leave the claim empty, and then nobody else would close the call.
  const hasCrashed = earlier.ending === undefined || isGone(earlier.holder) || isStale(path, now);
  const record = readOpenCall(store, key);
  // We had given the call up, and now the agent says that it ran after all.
  if (isEndingFromAgent(ending) && earlier.ending !== undefined && !isEndingFromAgent(earlier.ending)) {
    writeClaim(ending, 'w');
    return { key, ending, recovered: false, record };
  }
  if (!record || !hasCrashed) return undefined;
  // Two processes may both get here. They send the same event ids, so the ledger keeps one closing.
  writeClaim(earlier.ending ?? ending, 'w');
  return { key, ending: earlier.ending ?? ending, recovered: true, record };
}

/** True only for the first process that asks with this name, until `sweepClosedCalls` removes the mark. */
export function claimOnce(store: Store, name: string): boolean {
  makeCallsFolder(store);
  try {
    writeFileSync(join(store.calls, `${name}.once`), '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    return false;
  }
}

/** Removes the call's record. When closing a call, do this only after the closing events are in the inbox. */
export function removeCallRecord(store: Store, key: string): void {
  unlessMissing(() => unlinkSync(join(store.calls, key + RECORD_SUFFIX)));
}

/** Removes old claims, doubts and half-written files that belong to no open call. */
export function sweepClosedCalls(store: Store, now: Date): void {
  const names = new Set(namesIn(store.calls));
  for (const name of names) {
    const path = join(store.calls, name);
    const recordName = name.replace(/\.(claim|doubt)$/, RECORD_SUFFIX);
    const isInUse = recordName.endsWith(RECORD_SUFFIX) && names.has(recordName);
    if (!isInUse && isStale(path, now)) unlessMissing(() => unlinkSync(path));
  }
}

function isStale(path: string, now: Date): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && now.getTime() - stats.mtimeMs > CLAIM_LIFETIME_MS;
}

/** Does not create the store itself, so that a store that was removed stays removed. */
function makeCallsFolder(store: Store): void {
  if (existsSync(store.calls)) return;
  try {
    mkdirSync(store.calls, { mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    return undefined;
  }
}
