/** What a command's words say about the files that it writes. This is derived at its start, and its text is not kept. */

export interface CommandWords {
  /** Every program in it is known to write no file. */
  onlyReads: boolean;
  writes: NamedWrite[];
}

/** A file or folder that was there when a command began, and where its `mv` or `cp` would put it. Both are real paths. */
export interface Transfer {
  from: string;
  to: string;
}

/** A file, a folder or a pattern that a command names as something it writes. */
export interface NamedWrite {
  /** A real path. With `glob`, it is the folder in which the pattern starts. */
  path: string;
  /** The rest of a path with wildcards, with forward slashes. */
  glob?: string;
  /** Everything below it is named too. */
  deep?: boolean;
  effect: 'write' | 'remove';
  /**
   * `last`: once, and the command ends soon after. `early`: once, and the command may go on for long.
   * `throughout`: any number of times, as in a loop or with a server's log.
   */
  timing: 'early' | 'last' | 'throughout';
}
