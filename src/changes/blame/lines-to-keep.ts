/** Finds what blame needs of a root's changes, before their contents expire. */
import type { KeptLines } from '../../ledger/contents/kept-lines';
import { receiptsOf } from '../../ledger/query/receipts';
import { once, slicesOf } from '../../model/maps';
import { familyOf } from '../fate/family';
import type { Fates } from '../fate/fates';
import { FILES_AT_ONCE, ifReadable } from '../fate/look';
import { fetchAhead, planSurvey, type Survey, survey, type SurveyPlan } from '../fate/survey';
import { TrailLines } from '../fate/trail-lines';
import { contentLines } from '../lines/authors';
import { isTextLine } from '../lines/file-text';
import type { Line, Slot, Version } from '../lines/strands';
import { type FileTrail, fileTrails } from '../trails';
import { encodeExcerpts, type Excerpt, excerptCutter } from './excerpts';
import { Writers } from './writers';

export function linesToKeep(fates: Fates, root: number): KeptLines[] {
  const { look } = fates;
  const changes = receiptsOf(look.ledger, root).filter(({ gitOperation }) => gitOperation === null);
  const trails = fileTrails(changes).filter(({ carried }) =>
    carried.some(({ after }) => after.kind === 'bytes'),
  );
  return slicesOf(trails, FILES_AT_ONCE).flatMap((batch) => {
    const plans = batch.map((trail) => ifReadable(() => planSurvey(look, trail)));
    ifReadable(() =>
      fetchAhead(
        look,
        plans.filter((plan) => plan !== undefined),
      ),
    );
    const kept = batch.flatMap((trail, at) => ifReadable(() => linesOfTrail(fates, trail, plans[at])) ?? []);
    look.forgetContents();
    return kept;
  });
}

/** Without a plan, git may not be asked where the lines are, and all of them are kept. */
function linesOfTrail({ look, weaves }: Fates, trail: FileTrail, plan: SurveyPlan | undefined): KeptLines[] {
  const writers = new Writers(look, weaves, plan?.family ?? familyOf(look, look.places.locate(trail.path)));
  const found = plan && ifReadable(() => survey(look, plan, writers.weave));
  const survivors = found ? survivorsIn(found, writers) : new Map<Slot, Version | undefined>();
  const cutters = new Map<Version, (lines: Line[]) => Excerpt[]>();
  const own = new TrailLines(trail.carried);

  return writers.weave.edits.flatMap((step) => {
    const receipt = step.edit && own.receiptIn(step.edit);
    if (!receipt) return [];
    // A line that is gone for good must not be taken for one that somebody writes later. Another session's change may have
    // moved it to a file that was not looked at.
    const mayLiveOn = ({ slot }: Line): boolean =>
      !found?.isComplete ||
      survivors.has(slot) ||
      slot.removals.some(({ edit }) => edit.receipts[0].origin?.id !== receipt.origin?.id);
    const lines = step.after.lines.filter(
      (line) => line.step === step && line.owner && isTextLine(line.slot.text) && mayLiveOn(line),
    );
    return [...Map.groupBy(lines, (line) => writers.authorOf(line))].map(([author, its]) => {
      // The newest neighbours are the likeliest to be there still when somebody asks.
      const byVersion = Map.groupBy(its, ({ slot }) => survivors.get(slot) ?? slot.lastIn ?? step.after);
      const excerpts = [...byVersion].flatMap(([version, some]) =>
        once(cutters, version, () => cutterFor(version))(some),
      );
      return {
        receipt: receipt.id,
        author: author ? (own.receiptIn(author) ?? author.receipts[0]).id : null,
        prints: encodeExcerpts(excerpts),
      };
    });
  });
}

/** The slots that are in a working file, a commit or a stash, each with the newest version that has it as it was written. */
function survivorsIn(
  { uncommitted, commits, stashes }: Survey,
  writers: Writers,
): Map<Slot, Version | undefined> {
  const versions = [
    ...uncommitted.flatMap(({ working, staged }) =>
      [...working, ...staged].flatMap(({ from, to }) => [to, from]),
    ),
    ...[...commits.toReversed(), ...stashes].flatMap(({ diffs }) => diffs.map(({ to }) => to)),
  ].map(({ version }) => version);
  const survivors = new Map<Slot, Version | undefined>();
  for (const version of new Set(versions))
    for (const line of version.lines) {
      if (survivors.get(line.slot)) continue;
      survivors.set(line.slot, version);
      for (const { slot } of writers.beforeTouchUps(line)) survivors.set(slot, survivors.get(slot));
    }
  return survivors;
}

function cutterFor(version: Version): (lines: Line[]) => Excerpt[] {
  const slots = contentLines(version).map(({ slot }) => slot);
  const positions = new Map(slots.map((slot, at) => [slot, at]));
  const cut = excerptCutter(slots.map(({ text }) => text));
  return (lines) => cut(lines.flatMap(({ slot }) => positions.get(slot) ?? []).sort((a, b) => a - b));
}
