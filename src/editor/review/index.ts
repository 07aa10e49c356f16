import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { registerBlame } from './blame';
import { registerDisown } from './disown';
import { registerExport } from './export';
import { registerFileHistory } from './file-history';
import { registerRevert } from './revert';
import { registerSummary } from './summary';

export function register(host: Host, ledger: LiveLedger): void {
  registerRevert(host, ledger);
  registerDisown(host, ledger);
  registerExport(host, ledger);
  registerSummary(host, ledger);
  registerFileHistory(host, ledger);
  registerBlame(host, ledger);
}
