/** Gives the store's upkeep what only the readers of changes know: which lines blame has to keep. */
import { type ExpiryProgress, linesToKeep } from '../changes/blame/lines-to-keep';
import { Fates } from '../changes/fate/fates';
import type { StoreContext } from '../ledger/database/store-context';
import type { LinesToKeep } from '../ledger/erase/expiry';
import { sync, type Synced, type SyncOptions } from '../recorder/upkeep/sync';

export interface UpkeepOptions extends Omit<SyncOptions, 'retention'> {
  retention?: boolean;
  onExpiry?: ExpiryProgress;
}

export function lineKeeper(context: StoreContext, onFile?: ExpiryProgress): LinesToKeep {
  const fates = new Fates(context);
  return (roots) => linesToKeep(fates, roots, onFile);
}

export function syncStore(
  context: StoreContext,
  { retention = true, onExpiry, ...options }: UpkeepOptions = {},
): Promise<Synced> {
  return sync(context, { ...options, retention: retention ? lineKeeper(context, onExpiry) : undefined });
}
