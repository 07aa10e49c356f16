import type { Certainty } from '../../text/brought-lines';
import type { Span } from './commits';

/** A change that git may have made to the working files during a call. */
export interface Source {
  operation: string;
  certainty: Certainty;
  /** Changes that git made one after the other. A file goes from the start of the first to the merge of them all. */
  spans: Span[];
  /**
   *   head     HEAD moved, so every file starts as the first span does, whether that span changes it or not
   *   left     a checkout left a commit behind that holds only the call's own work. It is the span's `from`
   *   dropped  a stash is gone, so its files matter even if they did not change
   *   squash   a branch that a new commit may have squashed
   *   aborted  a stopped operation was given up, and its conflicts went with it
   *   stashed  a new stash, made before HEAD moved, took its files out
   */
  kind?: 'head' | 'left' | 'dropped' | 'squash' | 'aborted' | 'stashed';
}
