/** How long a hook waits for the resident recorder. With its own work after that, it stays within twice the budget. */

/** How often a recorder with work in hand shows that it is alive. */
export const PULSE_MS = 100;

interface Patience {
  /** Until the launcher starts the hook, which records a request that the recorder has not begun. */
  launcherMs: number;
  /** Without a pulse, until the recorder counts as frozen. */
  silenceMs: number;
  /** For waiting and reading files together. What is left of twice the budget is for writing the events. */
  totalMs: number;
}

export const patienceFor = (budgetMs: number): Patience => ({
  launcherMs: Math.min(250, Math.floor(budgetMs / 4)),
  silenceMs: Math.max(3 * PULSE_MS, Math.min(1000, budgetMs / 2)),
  totalMs: 1.75 * budgetMs,
});
