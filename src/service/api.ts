import type { FilesApi } from './files';
import type { SessionsApi } from './sessions';
import type { Synced } from './sync';

export type { RootSummary, Snapshot } from './files';

/** Everything the editor and the command line ask of the store. Arguments and results are plain data. */
export interface Api extends FilesApi, SessionsApi {
  /** Expires abandoned calls and drains the inbox. */
  sync(): Promise<Synced>;
  close(): void;
}
