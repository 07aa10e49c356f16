import type { FileHunks } from '../../model/hunk';
import type { Selection } from '../../model/scope';
import type { Fates } from '../fate/fates';
import { selectedTrails } from '../selection';
import { hunksOfTrail } from './file-hunks';

/** The selection's working files that have pending changes, or lack lines that it erased. */
export function pendingHunks(fates: Fates, selection: Selection): FileHunks[] {
  const trails = selectedTrails(fates, selection);
  const standings = fates.standingsOf(trails);
  return trails.flatMap((trail, at) => {
    const { pending, lines } = standings[at] ?? {};
    if ((pending?.place ?? 'staged') === 'staged' && !lines?.erased.length) return [];
    const receipt = trail.carried.reduce((newest, { id }) => Math.max(newest, id), 0);
    return hunksOfTrail(fates, { ...selection, receipt }, trail) ?? [];
  });
}
