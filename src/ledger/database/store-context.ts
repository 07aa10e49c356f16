import type { Store } from '../../store/paths';
import type { Ledger } from './ledger';

/** What every part of the service works on. */
export interface StoreContext {
  store: Store;
  ledger: Ledger;
}
