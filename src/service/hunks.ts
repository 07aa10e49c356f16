import type { Fates } from '../changes/fate/fates';
import { trailOfKey } from '../changes/fate/pending-diff';
import type { FilesChangedReader } from '../changes/files/files-changed';
import { overviewOf } from '../changes/files/overview';
import { markLines } from '../changes/files/review-marks';
import { hunksOfTrail } from '../changes/hunks/file-hunks';
import { pendingHunks } from '../changes/hunks/pending-hunks';
import type { PendingKey } from '../model/fate';
import type { FileHunks, OpenFile } from '../model/hunk';
import type { Scope, Selection } from '../model/scope';
import type { RootFilter } from '../model/session';

export interface HunksApi {
  /** One key for each root that has something waiting in a file. `spellings` are that file's paths. */
  waitingKeys(spellings: readonly string[], filter: RootFilter): PendingKey[];
  /** The hunks of a pending diff, in the file as an editor holds it. */
  hunks(key: PendingKey, file: OpenFile): FileHunks | undefined;
  /** The selection's pending files as they are on the disk, reviewed or not. */
  pendingHunks(selection: Selection): FileHunks[];
  /** Marks a hunk's `lines` as reviewed. */
  keepHunk(scope: Scope, lines: readonly string[]): void;
}

export function hunksApi(reader: FilesChangedReader, fates: Fates): HunksApi {
  const { ledger } = fates;
  return {
    waitingKeys: (spellings, filter) =>
      ledger.read(() =>
        overviewOf(fates.look, reader, filter).waiting.flatMap(({ session: { id } }) =>
          reader
            .waitingAt({ session: id }, spellings)
            .map(({ newestReceipt }) => ({ session: id, receipt: newestReceipt, onlyUnreviewed: true })),
        ),
      ),
    hunks: (key, file) => ledger.read(() => hunksOfTrail(fates, key, trailOfKey(fates, key), file)),
    pendingHunks: (selection) => fates.readFreshly(() => pendingHunks(fates, selection)),
    keepHunk: (scope, lines) => ledger.write(() => markLines(fates, scope, lines)),
  };
}
