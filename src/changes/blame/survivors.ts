/** Which of a file's lines are still in a working file, a commit or a stash, as written or laid out anew. */
import type { Receipt } from '../../model/receipt';
import type { Survey } from '../fate/survey';
import type { OwnedDiff, WovenText } from '../lines/owned-diff';
import type { Slot, Version } from '../lines/strands';
import type { Writers } from './writers';

export class Survivors {
  /** The date of the newest commit that has each slot, or infinity for what is not committed. */
  private readonly times = new Map<Slot, number>();
  private readonly versions = new Map<Slot, Version>();

  constructor(writers: Writers, found: Survey | undefined) {
    const seen = new Set<Version>();
    for (const { version, time } of found ? versionsIn(found) : []) {
      if (seen.has(version)) continue;
      seen.add(version);
      for (const line of version.lines) {
        if (this.versions.has(line.slot)) continue;
        this.versions.set(line.slot, version);
        for (const { slot } of [line, ...writers.beforeTouchUps(line)])
          if (!this.times.has(slot)) this.times.set(slot, time);
      }
    }
  }

  /** The newest version that has the slot as it was written. */
  versionOf(slot: Slot): Version | undefined {
    return this.versions.get(slot);
  }

  /**
   * For a line that the receipt wrote. A commit from before `since` has it only by chance. Another session's change may have
   * moved it to a file that was not looked at.
   */
  mayLiveOn(slot: Slot, { origin }: Receipt, since: number): boolean {
    return (
      (this.times.get(slot) ?? -Infinity) >= since ||
      slot.removals.some(({ edit }) => edit.receipts[0].origin?.id !== origin?.id)
    );
  }
}

/** Newest first. */
function versionsIn({ uncommitted, commits, stashes }: Survey): (WovenText & { time: number })[] {
  const results = (diffs: readonly OwnedDiff[], time: number) => diffs.map(({ to }) => ({ ...to, time }));
  return [
    ...uncommitted
      .flatMap(({ working, staged }) => [...working, ...staged])
      .flatMap(({ from, to }) => [to, from].map((side) => ({ ...side, time: Infinity }))),
    ...stashes.flatMap(({ diffs }) => results(diffs, Infinity)),
    ...commits.toReversed().flatMap(({ commit, diffs }) => results(diffs, commit.time)),
  ];
}
