import type { Fates } from '../changes/fate/fates';
import { Staging } from '../changes/stage/carry-out';
import type { StoreContext } from '../ledger/database/store-context';
import { Refusal } from '../model/refusal';
import type { CommitMessage, StagePlan, StageResult, StageSelection } from '../model/stage';

/** Each of these brings the record up to date first. `approved` is a plan, as it was shown. */
export interface StageApi {
  planStage(selection: StageSelection): Promise<StagePlan>;
  stage(selection: StageSelection, approved?: StagePlan): Promise<StageResult>;
  commit(selection: StageSelection, message: CommitMessage, approved?: StagePlan): Promise<StageResult>;
  /** Ends the running `stage` and `commit` calls early. A commit that git has already made is kept. */
  stopStaging(): void;
}

export function stageApi(context: StoreContext, fates: Fates): StageApi {
  let running = new AbortController();
  const staging = (): Staging => new Staging(context, fates, running.signal);
  return {
    planStage: async (selection) => (await staging().plan(selection)).shown,
    stage: (selection, approved) => staging().carryOut({ selection, approved }),
    commit: (selection, message, approved) => staging().carryOut({ selection, message, approved }),
    stopStaging: () => {
      running.abort(new Refusal('It was stopped, and nothing was staged or committed.'));
      running = new AbortController();
    },
  };
}
