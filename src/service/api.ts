import type { FilesApi } from './files';
import type { LifecycleApi } from './lifecycle';
import type { SessionsApi } from './sessions';
import type { Synced } from './sync';

export type { RootSummary, Snapshot } from './files';

/** Everything the editor and the command line ask of the store. Arguments and results are plain data. */
export interface Api extends FilesApi, LifecycleApi, SessionsApi {
  /** Expires abandoned calls, drains the inbox, and applies retention when it is due. */
  sync(): Promise<Synced>;
  close(): void;
}
