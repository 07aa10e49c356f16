/** What the threads that record and the thread that watches tell each other. Names are relative to a checkout's root. */

/** What a full `git status` found, and what else it depended on. */
export interface Scan {
  /** The records of `git status`, each ended by NUL. One string crosses threads much faster than many. */
  status: string;
  /** Git's own files and its settings. `stamp` is their state before the scan. */
  sources: string[];
  stamp: string;
  /** Tells the root from another folder that takes its name. */
  rootIdentity: string;
  takenAt: number;
}

export interface Answer {
  /** A point in the order of events. Every write that ended before the question was asked lies before it. */
  moment: number;
  /** Missing on any doubt. `touched` holds every name that had an event since the scan was last brought up to date. */
  known?: { scan: Scan; scannedAt: number; touched: string[] };
}

/** What was learnt from git after the answer that gave `moment`. */
export type Finding =
  /** Nothing inside the `skipped` folders can change the status. */
  | { kind: 'scan'; moment: number; scan: Scan; skipped: string[] }
  | { kind: 'update'; moment: number; scannedAt: number; status: string }
  | { kind: 'obstacle'; reason: string };

export interface Watcher {
  /** Undefined if the checkout is not to be watched, or if no answer came in time. */
  ask(root: string, timeLeftMs: number): Answer | undefined;
  tell(root: string, finding: Finding): void;
}

export type ToWatcher = { root: string } & ({ question: number } | { finding: Finding });

export interface FromWatcher {
  question: number;
  answer: Answer | undefined;
}
