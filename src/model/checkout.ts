/** Where a file lies in git. Worktrees are checkouts of one repository. */

export interface Checkout {
  /** The real path of the checkout's top folder. */
  top: string;
  /** The real path of the git folder that all checkouts of the repository share. */
  repository: string;
}

/** A checkout as a call left it. It is recorded, because a worktree may be gone by the time that anybody asks. */
export interface SeenCheckout extends Checkout {
  /** Missing if `HEAD` is detached, or is kept in a reftable. */
  branch?: string;
  /** The commits that the call made there. */
  commits?: string[];
}
