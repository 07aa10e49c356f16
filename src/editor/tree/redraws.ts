import { setTimeout as sleep } from 'node:timers/promises';
import { withRedrawLock } from '../redraw-lock';
import type { Drawing } from './drawing';
import { Pace } from './pace';
import type { ShownRows } from './shown-rows';

/** The extension host delays a change that comes within 200 ms of the last, and `Drawing` needs it handled at once. */
const GAP_MS = 250;

/** A redraw replaces the checkboxes on screen, which loses a click whose button is down at that moment. */
const PAUSE_AFTER_TICK_MS = 1500;

/** `tick` lasts while the user is ticking. `rest` follows a redraw of a view that keeps changing. */
type Pause = 'tick' | 'rest';

/** Decides when a view is brought up to date: one redraw at a time, and none while it is hidden or paused. */
export class Redraws {
  private isOutdated = false;
  private readonly pace = new Pace();
  private readonly pauses = new Map<Pause, NodeJS.Timeout>();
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
    void this.enqueue(() => this.drawing.view.visible && this.pauses.size === 0);
  }

  /** Resolves when the view shows every refresh so far. It waits for no pause. */
  catchUp(): Promise<unknown> {
    return this.enqueue(() => true);
  }

  pauseForTicks(): void {
    this.pace.noteTick(performance.now());
    this.pauseFor('tick', PAUSE_AFTER_TICK_MS);
  }

  /** Ends these pauses, or else all. */
  endPauses(pauses: Pause[] = [...this.pauses.keys()]): void {
    for (const pause of pauses) {
      clearTimeout(this.pauses.get(pause));
      this.pauses.delete(pause);
    }
    this.resume();
  }

  dispose(): void {
    this.isOutdated = false;
    this.endPauses();
  }

  private pauseFor(pause: Pause, milliseconds: number): void {
    clearTimeout(this.pauses.get(pause));
    this.pauses.set(
      pause,
      setTimeout(() => this.endPauses([pause]), milliseconds),
    );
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
    const restMs = this.pace.restAfterRedraw(performance.now());
    if (restMs > 0) this.pauseFor('rest', restMs);
  }
}
