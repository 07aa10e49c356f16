/** The JSON-RPC answers. We observe and never decide, so the only result is an empty list of effects. */
import type { RequestId, Verdict } from '../protocol/check-message';
import type { Delivery } from './receiver';

interface RpcError {
  code: number;
  message: string;
  data?: object;
}

export type Answer = { jsonrpc: '2.0'; id: RequestId | null } & ({ result: object } | { error: RpcError });

const ERRORS = {
  parse: { code: -32700, message: 'Parse error' },
  request: { code: -32600, message: 'Invalid Request' },
  method: { code: -32601, message: 'Method not found' },
  params: { code: -32602, message: 'Invalid params' },
  version: { code: -32001, message: 'unsupported_protocol_version', data: { supported: ['draft'] } },
  full: { code: -32003, message: 'backend_unavailable' },
  failed: { code: -32004, message: 'backend_internal_error' },
} satisfies Record<string, RpcError>;

/** Undefined for a notification, which gets no answer even if it is invalid. */
export function answerTo(verdict: Verdict, delivery: Delivery): Answer | undefined {
  // A message that cannot be read as JSON-RPC may have been a request, so it is answered with a null id.
  const isUnreadable = verdict.kind === 'invalid' && ['parse', 'request'].includes(verdict.failure);
  const id = isUnreadable ? null : verdict.requestId;
  if (id === undefined) return undefined;
  const error = errorOf(verdict, delivery);
  return {
    jsonrpc: '2.0',
    id,
    ...(error ? { error } : { result: { protocolVersion: 'draft', effects: [] } }),
  };
}

function errorOf(verdict: Verdict, delivery: Delivery): RpcError | undefined {
  if (verdict.kind === 'event') return delivery === 'delivered' ? undefined : ERRORS[delivery];
  if (verdict.kind === 'other') return ERRORS.method;
  if (verdict.failure === 'version') return ERRORS.version;
  return { ...ERRORS[verdict.failure], data: { problems: verdict.problems } };
}
