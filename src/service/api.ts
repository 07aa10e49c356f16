import type { Synced } from '../recorder/upkeep/sync';
import type { ChangesApi } from './changes';
import type { HealthApi } from './health';
import type { HistoryApi } from './history';
import type { LifecycleApi } from './lifecycle';
import type { ResumeApi } from './resume';
import type { SessionsApi } from './sessions';
import type { StreamsApi } from './streams';

/** Everything the editor and the command line ask of the store. Arguments and results are plain data. */
export interface Api
  extends HealthApi, HistoryApi, LifecycleApi, ChangesApi, ResumeApi, SessionsApi, StreamsApi {
  /** Expires abandoned calls, drains the inbox, and applies retention when it is due. */
  sync(): Promise<Synced>;
  close(): void;
}
