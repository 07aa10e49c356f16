import type { Fates } from '../changes/fate/fates';
import { type AuthoredChange, type Blame, blameFile, fileHistory } from '../changes/file-history';
import { DiffCache } from '../changes/lines/diff-cache';

/** `spellings` are the paths under which one file may be recorded. */
export interface AuthorshipApi {
  /** Newest first, and back through renames. */
  fileHistory(spellings: readonly string[], limit?: number): AuthoredChange[];
  /** `contents` is what the file holds now. */
  blame(spellings: readonly string[], contents: Uint8Array): Blame;
}

export function authorshipApi(diffs: DiffCache, fates: Fates): AuthorshipApi {
  return {
    fileHistory: (spellings, limit) => fates.readFreshly(() => fileHistory(fates, diffs, spellings, limit)),
    blame: (spellings, contents) =>
      fates.readFreshly(() => blameFile(fates, diffs, spellings, Buffer.from(contents))),
  };
}
