import { createHash } from 'node:crypto';
import { holdsPrivateKey } from '../capture/secrets';
import { invalid } from '../protocol/check-message';
import { MAX_UPLOAD_BYTES } from '../protocol/limits';
import { TOO_LARGE } from '../protocol/parse-strictly';
import { readOneMessage } from '../protocol/read-stream';
import { MAX_LINE_BYTES } from '../protocol/split-lines';
import type { Store } from '../store/paths';
import { keyUploadRef, saveUpload } from '../store/uploads';
import { answerTo } from './answers';
import type { Backlog } from './backlog';
import { type Exchange, refusal, type Reply } from './http-exchange';
import type { Delivery, Receiver } from './receiver';

const STATUS: Record<Delivery, number> = { delivered: 204, full: 503, failed: 500 };

export async function receiveMessage(exchange: Exchange, receiver: Receiver): Promise<Reply> {
  const refused = exchange.refuseOtherThan('application/json');
  if (refused) return refused;
  // One extra byte, because a message copied from a file may still have its line ending.
  const body = await exchange.readBody(MAX_LINE_BYTES + 1);
  const message = body ? readOneMessage(body) : { line: 1, text: '', verdict: invalid('parse', [TOO_LARGE]) };
  const verdict = receiver.judge(message);
  const delivery = receiver.take([message]);
  const answer = answerTo(verdict, delivery);
  if (answer && answer.id !== null) return { status: 200, body: answer };
  if (verdict.kind !== 'invalid') return { status: STATUS[delivery] };
  return { status: verdict.problems.includes(TOO_LARGE) ? 413 : 400, body: answer };
}

export async function receiveUpload(
  exchange: Exchange,
  receiver: Receiver,
  store: Store,
  backlog: Backlog,
): Promise<Reply> {
  const { 'content-length': length, 'ahp-content-sha256': declared } = exchange.request.headers;
  // AHP's upload binding has no 415: every wrongly framed request is a 400.
  const refused = exchange.refuseOtherThan('application/octet-stream');
  if (refused) return { ...refused, status: 400 };
  if (length === undefined) return refusal(400, 'An upload needs a Content-Length, and cannot be chunked.');
  const bytes = await exchange.readBody(MAX_UPLOAD_BYTES);
  if (!bytes)
    return refusal(413, `The upload is larger than the limit of ${MAX_UPLOAD_BYTES / 2 ** 20} MiB.`);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  if (declared !== sha256) {
    return refusal(400, `AHP-Content-SHA256 must be the hash of the body in lower case, which is ${sha256}.`);
  }
  let ref = '';
  const delivery = receiver.attempt(() => {
    backlog.admit(bytes.length);
    ref = holdsPrivateKey(bytes) ? keyUploadRef() : saveUpload(store, bytes);
  });
  return delivery === 'delivered'
    ? { status: 201, body: { ref, size: bytes.length, sha256 } }
    : refusal(STATUS[delivery], 'The upload could not be stored.');
}
