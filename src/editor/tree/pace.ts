const SPACING_MS = 3000;
const BURST = 5;

/** For this long after a tick another is likely, so no burst is allowed. */
const REVIEW_MS = 60_000;

/**
 * Spaces out the redraws of a view that keeps changing: a few at once, then one every `SPACING_MS`.
 *
 * Any redraw can cost the user a click, and an extension is not told that one is coming. The editor replaces the
 * checkboxes, also one whose button is down, and takes the focus back from a menu that opens at that moment.
 */
export class Pace {
  private spareRedraws = BURST;
  private lastRedraw = -Infinity;
  private lastTick = -Infinity;

  noteTick(now: number): void {
    this.lastTick = now;
  }

  /** Counts a redraw, and returns how many milliseconds the next one should wait. */
  restAfterRedraw(now: number): number {
    const burst = now - this.lastTick < REVIEW_MS ? 1 : BURST;
    const regained = Math.floor((now - this.lastRedraw) / SPACING_MS);
    this.spareRedraws = Math.max(Math.min(this.spareRedraws + regained, burst) - 1, 0);
    this.lastRedraw = now;
    return this.spareRedraws > 0 ? 0 : SPACING_MS;
  }
}
