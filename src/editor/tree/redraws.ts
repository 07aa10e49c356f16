import { setTimeout as sleep } from 'node:timers/promises';
import { withRedrawLock } from '../redraw-lock';
import type { Drawing } from './drawing';
import type { ShownRows } from './shown-rows';

/** The extension host delays a change that comes within 200 ms of the last, and `Drawing` needs it handled at once. */
const GAP_MS = 250;

/** A redraw replaces the checkboxes on screen, which loses a click whose button is down at that moment. */
const PAUSE_AFTER_TICK_MS = 1500;

/** For this long after a tick another is likely, so each redraw is followed by a pause too. */
const REVIEW_MS = 60_000;
const PAUSE_IN_REVIEW_MS = 3000;

/** Decides when a view is brought up to date: one redraw at a time, and none while it is hidden or being ticked. */
export class Redraws {
  private isOutdated = false;
  private pause: NodeJS.Timeout | undefined;
  private lastTick = -Infinity;
  private latest: Promise<unknown> = Promise.resolve();
  private gap: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shown: ShownRows,
    private readonly drawing: Drawing,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  request(): void {
    this.isOutdated = true;
    this.resume();
  }

  /** Makes the redraw that was put off, if its time has come. */
  resume(): void {
    void this.enqueue(() => this.drawing.view.visible && this.pause === undefined);
  }

  /** Resolves when the view shows every refresh so far. It waits for no pause. */
  catchUp(): Promise<unknown> {
    return this.enqueue(() => true);
  }

  pauseForTicks(): void {
    this.lastTick = performance.now();
    this.pauseFor(PAUSE_AFTER_TICK_MS);
  }

  endPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.resume();
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.isOutdated = false;
  }

  private pauseFor(milliseconds: number): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.endPause(), milliseconds);
  }

  private enqueue(isDue: () => boolean): Promise<unknown> {
    return (this.latest = this.latest.then(() => this.redraw(isDue)).catch(this.onFailure));
  }

  private async redraw(isDue: () => boolean): Promise<void> {
    if (!this.isOutdated || !isDue()) return;
    await this.gap;
    this.isOutdated = false;
    const fresh = await this.shown.read();
    await withRedrawLock(async () => {
      // A tick may have come during the reading, and these rows would take it off the screen.
      if (!isDue()) this.isOutdated = true;
      else if (await this.drawing.show(fresh)) this.restAfterRedraw();
    });
  }

  private restAfterRedraw(): void {
    this.gap = sleep(GAP_MS);
    if (performance.now() - this.lastTick < REVIEW_MS) this.pauseFor(PAUSE_IN_REVIEW_MS);
  }
}
