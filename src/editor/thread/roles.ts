import { Worker } from 'node:worker_threads';
import type { Api } from '../../service/api';
import type { checker } from '../../service/streams';
import type { Store } from '../../store/paths';
import type { Host } from '../host';
import type { Listening } from '../streams/listening';
import { ServiceThread } from './service-thread';

/**
 * The services that run in workers. Each has its own thread, so that neither validation while the user types nor a
 * waiting agent queues behind the ledger.
 */
export interface Roles {
  ledger: Api;
  checker: typeof checker;
  receiver: Listening;
}

export interface Assignment {
  role: keyof Roles;
  store: Store;
}

export function threadFor<Role extends keyof Roles>(
  { context, store }: Host,
  role: Role,
): ServiceThread<Roles[Role]> {
  const workerData: Assignment = { role, store };
  return new ServiceThread(() => new Worker(context.asAbsolutePath('dist/worker.js'), { workerData }));
}
