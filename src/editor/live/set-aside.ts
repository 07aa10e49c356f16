import { describeSetAside, setAsideFolders } from '../../store/set-aside';
import type { Host } from '../host';
import { warn } from '../notify';

const TOLD = 'setAsideTold';

/** Once for each damaged ledger, whichever process set it aside: the sessions vanish from this window too. */
export async function warnOfSetAside({ store, context }: Host): Promise<void> {
  const newest = setAsideFolders(store).at(-1);
  if (newest === undefined || newest <= context.globalState.get(TOLD, '')) return;
  warn(`The ledger was damaged and ${describeSetAside(newest)}`);
  await context.globalState.update(TOLD, newest);
}
