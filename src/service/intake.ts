/** Records checked messages, from the inbox or from a file. */
import type { Provenance } from '../ledger/arrival';
import { recording, type Outcome, type RecordEvent } from '../ledger/recorder';
import { holdsUpload } from '../ledger/sides';
import { checkCapture } from '../protocol/check-message';
import type { Finding } from '../protocol/problem';
import type { StreamMessage } from '../protocol/read-stream';
import { codeOf, messageOf } from '../refusal';
import type { Settings } from '../store/settings';
import { readUpload, removeUpload } from '../store/uploads';
import type { Context } from './context';

export interface Incoming {
  message: StreamMessage;
  provenance: Provenance;
}

/** `ignored`: a valid message that holds no event. */
export type Result =
  { kind: Exclude<Outcome['kind'], 'refused'> | 'ignored' } | { kind: 'invalid'; problems: Finding[] };

/**
 * One transaction for the batch. `withResult` runs inside it, and again if the batch has to be redone one by one,
 * so it may only write to the ledger.
 */
export function recordBatch(
  context: Context,
  batch: readonly Incoming[],
  settings: Settings,
  withResult?: (incoming: Incoming, result: Result) => void,
): Result[] {
  const finish = (incoming: Incoming, result: Result): Result => {
    withResult?.(incoming, result);
    return result;
  };
  const { store, ledger } = context;
  const refs = new Set<string>();
  const evidence = {
    maxFileBytes: settings.maxFileBytes,
    readUpload: (ref: string) => {
      refs.add(ref);
      return readUpload(store, ref);
    },
  };
  try {
    const results = recording(ledger, evidence, (record) =>
      batch.map((each) => finish(each, recordOne(each, record))),
    );
    for (const ref of refs) if (holdsUpload(ledger, ref)) removeUpload(store, ref);
    return results;
  } catch (error) {
    if (isStoreFault(error)) throw error;
    // An event that trips the ledger must not hold up the ones around it for good.
    if (batch.length > 1) return batch.flatMap((each) => recordBatch(context, [each], settings, withResult));
    const problems = [
      { pointer: '', rule: 'not-recorded', message: `it could not be recorded: ${messageOf(error)}` },
    ];
    return ledger.write(() => batch.map((each) => finish(each, { kind: 'invalid', problems })));
  }
}

/** A full disk, a lock or damage: nothing is wrong with the event, and it has to stay where it is. */
function isStoreFault(error: unknown): boolean {
  const code = codeOf(error);
  return code !== undefined && !/^(SQLITE_(CONSTRAINT|TOOBIG|MISMATCH|ERROR)|ERR_)/.test(code);
}

function recordOne({ message: { verdict }, provenance }: Incoming, record: RecordEvent): Result {
  if (verdict.kind === 'other') return { kind: 'ignored' };
  if (verdict.kind === 'invalid') return verdict;
  const problems = provenance === 'producer' ? [] : checkCapture(verdict.event);
  if (problems.length > 0) return { kind: 'invalid', problems };
  const outcome = record(verdict.event, provenance);
  if (outcome.kind !== 'refused') return outcome;
  return {
    kind: 'invalid',
    problems: [{ ...outcome.problem, pointer: verdict.pointer + outcome.problem.pointer }],
  };
}
