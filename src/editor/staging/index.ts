import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { reviewCommand } from '../review/selection';
import { commitChosen, stageChosen } from './actions';

export function register(host: Host, ledger: LiveLedger): void {
  reviewCommand(host, ledger, { name: 'stage', question: 'Whose changes should be staged?' }, (chosen) =>
    stageChosen(ledger, chosen),
  );
  reviewCommand(host, ledger, { name: 'commit', question: 'Whose changes should be committed?' }, (chosen) =>
    commitChosen(ledger, chosen),
  );
}
