/** The events about a turn. */
import { ABANDON_OWN_CALLS, SETTLE_OWN_CALLS } from '../kit/common-signals';
import { requiredPrompt } from '../kit/payload';
import type { Signal } from '../kit/signal';
import type { Hook } from './hook';

export function promptSubmitted({ payload }: Hook): Signal[] {
  return [ABANDON_OWN_CALLS, { type: 'turn-start', prompt: requiredPrompt(payload) }];
}

export function turnEnded({ payload: { status } }: Hook): Signal[] {
  const outcome = status === 'aborted' ? 'cancelled' : status === 'error' ? 'failed' : 'completed';
  return [SETTLE_OWN_CALLS, { type: 'turn-end', outcome }];
}
