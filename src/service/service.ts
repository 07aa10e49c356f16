import { openLedger } from '../ledger/database/ledger';
import type { StoreContext } from '../ledger/database/store-context';
import { readerClock } from '../store/clock';
import type { Store } from '../store/paths';
import type { Api } from './api';
import { changesApi } from './changes';
import { healthApi } from './health';
import { historyApi } from './history';
import { lifecycleApi } from './lifecycle';
import { resumeApi } from './resume';
import { sessionsApi } from './sessions';
import { streamsApi } from './streams';
import { syncStore } from './upkeep';

/** `now` is the wall clock. */
export function openContext(store: Store, now: () => number = Date.now): StoreContext {
  return { store, ledger: openLedger(store, readerClock(store, now)) };
}

export function apiOf(context: StoreContext): Api {
  const changes = changesApi(context);
  return {
    ...changes,
    ...healthApi(context),
    ...historyApi(context),
    ...lifecycleApi(context),
    ...resumeApi(context),
    ...sessionsApi(context),
    ...streamsApi(context),
    sync: () => syncStore(context).finally(() => changes.lookAgain()),
    close: () => context.ledger.close(),
  };
}

export function openService(store: Store, now: () => number = Date.now): Api {
  return apiOf(openContext(store, now));
}
