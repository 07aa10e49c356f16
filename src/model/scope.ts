/** The ways to say which recorded changes a question or an action is about. */

/** Narrows "a session with all its descendants" to less. */
export interface Narrowing {
  /** Only what was done for this turn of the session. */
  turn?: number;
  /** Only what was done for this turn and all later ones, and what no turn accounts for from its start on. */
  fromTurn?: number;
  /** Only what the session did itself, without its descendants. */
  alone?: boolean;
  /** Only what this descendant did itself. Unlike `alone`, it can name a deleted session. */
  origin?: string;
}

/** A session with all its descendants, unless it is narrowed. */
export interface Scope extends Narrowing {
  session: string;
}

/** The changes within a scope that are to be exported, marked as reviewed or reverted. */
export interface Selection extends Scope {
  /** Files or folders, each in the spellings under which it may be recorded. All files when left out. */
  paths?: string[][];
  /** The id of a receipt, to select only that change. */
  receipt?: number;
  /**
   * Selects imported history instead of live changes; the two are never mixed. When left out, history is selected only
   * if there are no live changes.
   */
  imported?: boolean;
}
