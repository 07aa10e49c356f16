import { openLedger } from '../ledger/database/ledger';
import type { Context } from '../ledger/database/store-context';
import { sync } from '../recorder/upkeep/sync';
import type { Store } from '../store/paths';
import type { Api } from './api';
import { healthApi } from './health';
import { historyApi } from './history';
import { lifecycleApi } from './lifecycle';
import { reviewApi } from './review';
import { sessionsApi } from './sessions';
import { streamsApi } from './streams';

export function openContext(store: Store, now: () => number = Date.now): Context {
  return { store, ledger: openLedger(store, now) };
}

export function apiOf(context: Context): Api {
  return {
    ...reviewApi(context),
    ...healthApi(context),
    ...historyApi(context),
    ...lifecycleApi(context),
    ...sessionsApi(context),
    ...streamsApi(context),
    sync: () => sync(context),
    close: () => context.ledger.close(),
  };
}

export function openService(store: Store, now: () => number = Date.now): Api {
  return apiOf(openContext(store, now));
}
