import type { Fates } from '../changes/fate/fates';
import { trailOfKey } from '../changes/fate/pending-diff';
import type { FilesChangedReader } from '../changes/files/files-changed';
import { overviewOf } from '../changes/files/overview';
import { markLines } from '../changes/files/review-marks';
import { hunksOfTrail } from '../changes/hunks/file-hunks';
import { expectNothingMovedIn } from '../changes/hunks/moved-lines';
import { pendingHunks } from '../changes/hunks/pending-hunks';
import { noteUndoByEdit } from '../changes/hunks/undo-by-edit';
import type { StoreContext } from '../ledger/database/store-context';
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
  /** Refuses if undoing these added lines would lose uncommitted ones that were moved in from another file. */
  expectNothingMovedIn(key: PendingKey, added: Uint8Array): void;
  /** Call it once a hunk has been undone in an editor, with the document's bytes before and after. */
  noteUndoByEdit(file: Pick<FileHunks, 'key' | 'path'>, before: Uint8Array, after: Uint8Array): void;
  /** Marks a hunk's `lines` as reviewed. */
  keepHunk(scope: Scope, lines: readonly string[]): void;
}

export function hunksApi(context: StoreContext, reader: FilesChangedReader, fates: Fates): HunksApi {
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
    expectNothingMovedIn: (key, added) => ledger.read(() => expectNothingMovedIn(fates, key, added)),
    noteUndoByEdit: (file, before, after) => noteUndoByEdit(context, file, before, after),
    keepHunk: (scope, lines) => ledger.write(() => markLines(fates, scope, lines)),
  };
}
