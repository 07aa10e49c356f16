import type { FolderRules } from '../capture/folders/area';
import type { OpenCall, ProcessMark, Reporter } from '../model/open-call';
import type { Store } from '../store/paths';
import type { Outbox } from './outbox';

/** What the signals of one hook run share. */
export interface ReportContext {
  store: Store;
  reporter: Reporter;
  agentProcess?: ProcessMark;
  now(): Date;
  /** False once the agent may have gone on. */
  isAwaited(): boolean;
  rulesFor(call: OpenCall): FolderRules;
  outbox: Outbox;
}
