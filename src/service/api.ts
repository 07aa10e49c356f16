import type { Synced } from '../recorder/upkeep/sync';
import type { HealthApi } from './health';
import type { HistoryApi } from './history';
import type { LifecycleApi } from './lifecycle';
import type { ReviewApi } from './review';
import type { SessionsApi } from './sessions';
import type { StreamsApi } from './streams';

export type { RootSummary, Snapshot } from './files';

/** Everything the editor and the command line ask of the store. Arguments and results are plain data. */
export interface Api extends HealthApi, HistoryApi, LifecycleApi, ReviewApi, SessionsApi, StreamsApi {
  /** Expires abandoned calls, drains the inbox, and applies retention when it is due. */
  sync(): Promise<Synced>;
  close(): void;
}
