import type { Ledger } from '../ledger/database';
import type { Store } from '../store/paths';

/** What every part of the service works on. */
export interface Context {
  store: Store;
  ledger: Ledger;
}
