import { type AuthoredChange, type Blame, blameFile, fileHistory } from '../changes/file-history';
import { DiffCache } from '../changes/lines/diff-cache';
import type { StoreContext } from '../ledger/database/store-context';

/** `spellings` are the paths under which one file may be recorded. */
export interface AuthorshipApi {
  /** Newest first, and back through renames. */
  fileHistory(spellings: readonly string[], limit?: number): AuthoredChange[];
  /** `contents` is what the file holds now. */
  blame(spellings: readonly string[], contents: Uint8Array): Blame;
}

export function authorshipApi({ ledger }: StoreContext, diffs: DiffCache): AuthorshipApi {
  return {
    fileHistory: (spellings, limit) => ledger.read(() => fileHistory(ledger, diffs, spellings, limit)),
    blame: (spellings, contents) =>
      ledger.read(() => blameFile(ledger, diffs, spellings, Buffer.from(contents))),
  };
}
