import type { Store } from '../../store/paths';
import type { Ledger } from './ledger';

/** What every part of the service works on. */
export interface Context {
  store: Store;
  ledger: Ledger;
}
