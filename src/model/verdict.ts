/** What the person has said of doubtful changes. */
import type { Origin } from './session';

/** A file with changes that the person has said were not this session's. */
export interface DisownedFile {
  origin: Origin;
  root: string;
  /** The name under which the session listed the file. */
  path: string;
  /** Where the changes were made. They differ from `path` if the file was renamed. */
  recordedPaths: string[];
  /** The ids by which to take the verdicts back. */
  verdicts: number[];
}

/** What came of disowning one file's doubtful changes. */
export interface Disowned {
  path: string;
  verdicts: number[];
  /** How many changes left the session, and how many stay because they are `exact`. */
  changes: number;
  exact: number;
  /** The sessions that are left as their makers. None if they are nobody's now. */
  leftTo: Origin[];
  /** Some of the changes are still `shared` among the rest. */
  isInDoubt: boolean;
}
