import type { Store } from '../../store/paths';
import type { Ledger } from './ledger';

/** A store with its open ledger. */
export interface StoreContext {
  store: Store;
  ledger: Ledger;
}
