/** What a revert and an undo share as they go through their files one by one. */
import { messageOf } from '../../model/refusal';
import type { RevertOutcome } from '../../model/revert';
import type { FilePlan } from './file-plan';
import { isTroubleWithFile, type Surroundings } from './surroundings';

/** Decides what becomes of one planned file. A dry run returns the plan's outcome, and a real run writes the file. */
export type FinishFile = (planned: FilePlan, path: string) => RevertOutcome;

export const withoutWriting: FinishFile = ({ outcome }) => outcome;

/** Finishes one file, and notes the paths that this removes, because a later file may need their place. */
export function finishFile(
  finish: FinishFile,
  planned: FilePlan,
  path: string,
  { gone }: Surroundings,
): RevertOutcome {
  const outcome = finish(planned, path);
  for (const replacement of planned.replacements) {
    if (replacement.written.kind === 'absent') gone.add(replacement.path);
  }
  return outcome;
}

/** Trouble with one file refuses only that file. Trouble with the ledger stops all, since no write could be undone. */
export function outcomeOrRefusal(work: () => RevertOutcome): RevertOutcome {
  try {
    return work();
  } catch (error) {
    if (!isTroubleWithFile(error)) throw error;
    return { kind: 'refused', reason: messageOf(error) };
  }
}
