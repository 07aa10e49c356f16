import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';

export function register(host: Host, ledger: LiveLedger): void {
  void [host, ledger];
}
