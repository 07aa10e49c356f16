/** Records checked messages, from the inbox or from a file. */
import { withoutSecrets } from '../../capture/rejected-text';
import { codeOf, messageOf } from '../../model/refusal';
import { checkCapture } from '../../protocol/check-message';
import type { Finding } from '../../protocol/problem';
import type { StreamMessage } from '../../protocol/read-stream';
import type { Settings } from '../../store/settings';
import { readUpload, removeUpload, uploadRefsIn } from '../../store/uploads';
import { holdsUpload } from '../contents/stored-sides';
import type { StoreContext } from '../database/store-context';
import { isOfDeletedSession } from '../erase/rejected-messages';
import { noteUnusedUpload } from '../erase/unused-uploads';
import type { Provenance } from './arrival';
import { type EventOutcome, type RecordEvent, recordInTransaction } from './record-event';

export interface Incoming {
  message: StreamMessage;
  provenance: Provenance;
}

/** `ignored`: a valid message that holds no event. */
export type MessageResult =
  { kind: Exclude<EventOutcome['kind'], 'refused'> | 'ignored' } | { kind: 'invalid'; problems: Finding[] };

/**
 * Records the batch in one transaction. `withResult` runs inside it, and again if the batch has to be redone one
 * message at a time, so it may only write to the ledger. It is not called for a message of a deleted session.
 */
export function recordBatch(
  context: StoreContext,
  batch: readonly Incoming[],
  settings: Settings,
  withResult?: (incoming: Incoming, result: MessageResult) => void,
): MessageResult[] {
  const finish = (incoming: Incoming, result: MessageResult): MessageResult => {
    const isErased =
      result.kind === 'dropped' ||
      (result.kind === 'invalid' && isOfDeletedSession(context.ledger, incoming.message.text));
    removeOrNoteUploads(context, incoming, isErased ? 'dropped' : result.kind, settings);
    if (!isErased) withResult?.(incoming, result);
    return result;
  };
  const { store, ledger } = context;
  const refs = new Set<string>();
  const secretRefs = new Set<string>();
  const sources = {
    maxFileBytes: settings.maxFileBytes,
    secretPatterns: settings.secretPatterns,
    discardUpload: (ref: string) => void secretRefs.add(ref),
    readUpload: (ref: string) => {
      refs.add(ref);
      return readUpload(store, ref);
    },
  };
  try {
    const results = recordInTransaction(ledger, sources, (record) =>
      batch.map((each) => finish(each, recordOne(each, record))),
    );
    for (const ref of refs) if (holdsUpload(ledger, ref)) removeUpload(store, ref);
    for (const ref of secretRefs) removeUpload(store, ref);
    return results;
  } catch (error) {
    if (isStoreFault(error)) throw error;
    // Retry one at a time, so that an event that cannot be recorded does not block the others for good.
    if (batch.length > 1) return batch.flatMap((each) => recordBatch(context, [each], settings, withResult));
    const problems = [
      { pointer: '', rule: 'not-recorded', message: `it could not be recorded: ${messageOf(error)}` },
    ];
    return ledger.write(() => batch.map((each) => finish(each, { kind: 'invalid', problems })));
  }
}

/** No upload may outlast the session whose event named it, so those that the ledger did not take are tracked too. */
function removeOrNoteUploads(
  { store, ledger }: StoreContext,
  { message, provenance }: Incoming,
  kind: MessageResult['kind'],
  { secretPatterns }: Settings,
): void {
  if (provenance !== 'producer') return;
  const event = kind !== 'invalid' && message.verdict.kind === 'event' ? message.verdict.event : undefined;
  const refs = uploadRefsIn(message.text);
  const mayBeSecret =
    kind === 'invalid' &&
    refs.length > 0 &&
    withoutSecrets({ text: message.text, problems: [] }, secretPatterns).namesSecret;
  for (const ref of refs) {
    if (kind === 'dropped' || mayBeSecret) removeUpload(store, ref);
    else if (!holdsUpload(ledger, ref)) noteUnusedUpload(ledger, ref, event);
  }
}

/** A full disk, a lock or damage. The event is not at fault, so it must not be rejected, and can be tried again. */
function isStoreFault(error: unknown): boolean {
  const code = codeOf(error);
  return code !== undefined && !/^(SQLITE_(CONSTRAINT|TOOBIG|MISMATCH|ERROR)|ERR_)/.test(code);
}

function recordOne({ message: { verdict }, provenance }: Incoming, record: RecordEvent): MessageResult {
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
