import { openLedger } from '../ledger/database';
import type { Store } from '../store/paths';
import type { Api } from './api';
import type { Context } from './context';
import { filesApi } from './files';
import { lifecycleApi } from './lifecycle';
import { sessionsApi } from './sessions';
import { sync } from './sync';

export function openContext(store: Store, now: () => number = Date.now): Context {
  return { store, ledger: openLedger(store, now) };
}

export function apiOf(context: Context): Api {
  return {
    ...filesApi(context),
    ...lifecycleApi(context),
    ...sessionsApi(context),
    sync: () => sync(context),
    close: () => context.ledger.close(),
  };
}

export function openService(store: Store, now: () => number = Date.now): Api {
  return apiOf(openContext(store, now));
}
