import { resumptionOf } from '../changes/resumption';
import type { StoreContext } from '../ledger/database/store-context';
import { resolveSession } from '../ledger/query/sessions';
import { newestTurn, promptsAfter } from '../ledger/resume/later-prompts';
import type { Resumption } from '../model/resume';

export interface ResumeApi {
  resumption(session: string): Resumption;
  /** The id of the session's own newest turn, or 0. */
  newestTurn(session: string): number;
  /** The prompts of the session's own turns after that one. */
  promptsAfter(session: string, turn: number): string[];
}

export function resumeApi(context: StoreContext): ResumeApi {
  const { ledger } = context;
  const find = (session: string): number => resolveSession(ledger, session);
  return {
    resumption: (session) => ledger.read(() => resumptionOf(context, find(session))),
    newestTurn: (session) => ledger.read(() => newestTurn(ledger, find(session))),
    promptsAfter: (session, turn) => ledger.read(() => promptsAfter(ledger, find(session), turn)),
  };
}
