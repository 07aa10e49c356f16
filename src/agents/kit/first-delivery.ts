/** An agent that also runs other agents' hooks sends each event to several of our hooks, in turn or at once. */
import { claimOnce } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';

/** True for exactly one of the runs that ask with the same identity within ten minutes. */
export function isFirstDelivery(store: Store, identity: unknown[]): boolean {
  return claimOnce(store, shortHash(JSON.stringify(identity)));
}
