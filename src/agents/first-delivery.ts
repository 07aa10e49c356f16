/** An agent that loads other agents' hooks too sends each event to all of ours, in turn or at once. */
import { claimOnce } from '../capture/open-calls';
import { shortHash } from '../capture/short-hash';
import type { Store } from '../store/paths';

/** True for exactly one of the runs that ask with the same identity within ten minutes. */
export function isFirstDelivery(store: Store, identity: unknown[]): boolean {
  return claimOnce(store, shortHash(JSON.stringify(identity)));
}
