import type { FileHunks } from '../../model/hunk';
import type { Selection } from '../../model/scope';
import type { Fates } from '../fate/fates';
import { ifReadable } from '../fate/look';
import { fetchAhead, planSurvey } from '../fate/survey';
import { selectedTrails } from '../selection';
import { hunksOfTrail } from './file-hunks';

/** The selection's working files that have pending changes, or lack lines that it erased. */
export function pendingHunks(fates: Fates, selection: Selection): FileHunks[] {
  const { look } = fates;
  const selected = selectedTrails(fates, selection);
  const standings = fates.standingsOf(selected);
  const trails = selected.filter((_, at) => {
    const { pending, lines } = standings[at] ?? {};
    return (pending && pending.place !== 'staged') || lines?.erased.length;
  });
  ifReadable(() =>
    fetchAhead(
      look,
      trails.flatMap((trail) => planSurvey(look, trail) ?? []),
    ),
  );
  return trails.flatMap((trail) => {
    const receipt = trail.carried.reduce((newest, { id }) => Math.max(newest, id), 0);
    return hunksOfTrail(fates, { ...selection, receipt }, trail) ?? [];
  });
}
