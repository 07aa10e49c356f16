/** Plans a revert of single hunks, beside one of whole files. */
import { hash } from 'node:crypto';
import type { StoreContext } from '../../ledger/database/store-context';
import type { FileHunks } from '../../model/hunk';
import { Refusal } from '../../model/refusal';
import type { PlannedFile, RevertSelection } from '../../model/revert';
import { counted } from '../../text/quantities';
import { withLinesReplaced } from '../../text/replace-lines';
import { rootOf } from '../scope';
import { type FilePlan, planInPlace, readGuarded } from '../revert/file-plan';
import { type FinishFile, finishFile, outcomeOrRefusal, withoutWriting } from '../revert/outcomes';
import { planRevert } from '../revert/plan-revert';
import { Surroundings } from '../revert/surroundings';
import { STAGED_COPY } from '../revert/wording';

export function planFilesAndHunks(
  context: StoreContext,
  selection: RevertSelection,
  unsaved: readonly string[],
  finish: FinishFile = withoutWriting,
): PlannedFile[] {
  const whole = planRevert(context, selection, unsaved, finish);
  if (!selection.hunks) return whole;
  const { ledger } = context;
  const surroundings = new Surroundings(context, rootOf(ledger, selection.session), ledger.now(), unsaved);
  const inPart = selection.hunks.map((file): PlannedFile => ({
    path: file.path,
    previousPath: null,
    attribution: null,
    outcome: outcomeOrRefusal(() =>
      finishFile(finish, planHunks(file, surroundings), file.path, surroundings),
    ),
    notes: [
      counted(file.hunks.length, 'hunk'),
      ...(file.hunks.some(({ isStaged }) => isStaged) ? [STAGED_COPY] : []),
    ],
  }));
  return [...whole, ...inPart];
}

function planHunks({ path, digest, hunks }: FileHunks, surroundings: Surroundings): FilePlan {
  if (surroundings.isSecret(path)) throw new Refusal('it is a secret, of which no copy is kept');
  const found = readGuarded(path, surroundings);
  const { replaced } = found;
  if (replaced.kind !== 'bytes' || hash('sha256', replaced.bytes) !== digest)
    throw new Refusal('it has changed since its hunks were shown');
  const written = { ...replaced, bytes: withLinesReplaced(replaced.bytes, hunks) };
  return planInPlace({ ...found, written }, replaced, surroundings);
}
