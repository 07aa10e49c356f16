/** Files that appeared during a session's call and are older than it. A revert must not destroy their only copy. */
import { statsAt } from '../../capture/current-state';
import { tickAt } from '../../capture/folders/disk-file';
import { startOfReceipt } from '../../ledger/query/moves';
import type { Receipt } from '../../model/receipt';
import type { CurrentFile } from './current-files';
import { folded } from './spellings';
import type { Surroundings } from './surroundings';

/** The last change that brought the file from a place that we did not see. */
export const arrivalIn = ({ receipts }: CurrentFile): Receipt | undefined =>
  receipts.findLast(({ arrived, movedFrom }) => arrived && movedFrom === null);

/**
 * A creation that may have been a rename that changed only case. The first release recorded it so, because on a disk
 * that ignores case the old name still seemed to be there.
 */
export function respellingIn(file: CurrentFile, surroundings: Surroundings): Receipt | undefined {
  const { path, receipts } = file;
  const isOtherSpelling = (name: string, creation: Receipt): boolean =>
    name !== creation.path && folded(name) === folded(creation.path);
  const creation = receipts.find(({ before, movedFrom }) => before.kind === 'absent' && movedFrom === null);
  if (!creation || !surroundings.spellings.ignoresCaseAt(path)) return undefined;
  const underOthers = receipts.filter((receipt) => isOtherSpelling(receipt.path, creation));
  if (underOthers.some(({ after }) => after.kind === 'absent')) return undefined;
  const isSuspect =
    underOthers.some(({ time }) => time <= creation.time) ||
    movesAnotherSpelling(creation) ||
    writeTimeAgainst(path, creation, surroundings) === 'earlier' ||
    surroundings.areaOf(path)?.otherCommittedSpelling(creation.path) !== undefined;
  return isSuspect ? creation : undefined;
}

function movesAnotherSpelling({ command, path }: Receipt): boolean {
  if (command === null || !/\b(mv|move|ren|rename)\b/i.test(command)) return false;
  const names = new Map(path.split(/[\\/]/).map((name) => [folded(name), name]));
  return command.split(/[\s\\/'";&|]+/).some((word) => (names.get(folded(word)) ?? word) !== word);
}

/** When the file was last written, compared with the receipt's span of time. */
export function writeTimeAgainst(
  path: string,
  receipt: Receipt,
  { ledger, clockLead }: Surroundings,
): 'earlier' | 'during' | 'later' {
  const writtenAt = Number(statsAt(path)?.mtimeMs ?? 0);
  if (writtenAt + clockLead < startOfReceipt(ledger, receipt.id) - tickAt(writtenAt)) return 'earlier';
  return writtenAt + clockLead > Date.parse(receipt.time) + 1 ? 'later' : 'during';
}

/** A free name beside the path, under which to keep what arrived there. */
export function nameForArrival(path: string): string {
  for (let number = 1; ; number++) {
    const name = `${path}.arrived${number === 1 ? '' : `-${number}`}`;
    if (!statsAt(name)) return name;
  }
}
