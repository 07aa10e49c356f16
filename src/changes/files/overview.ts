/** The roots that changed something, parted into those that wait for the person and the rest. */
import { rootsOfCommits } from '../../ledger/query/checkouts';
import { rootsLatelyAt } from '../../ledger/query/path-receipts';
import { rootIds } from '../../ledger/query/workspace';
import type { RootFilter } from '../../model/session';
import { ifReadable, type Look } from '../fate/look';
import type { FilesChangedReader, RootSummary } from './files-changed';

/** How many roots beyond the newest are asked whether they wait. */
const MOST_OLDER_ROOTS = 200;

export interface Overview {
  /** Both newest first. */
  waiting: RootSummary[];
  settled: RootSummary[];
  /** There are older roots than `limit` allows. Those of them that wait in an open checkout are listed anyway. */
  more: boolean;
}

export function overviewOf(look: Look, reader: FilesChangedReader, filter: RootFilter): Overview {
  const ids = rootIds(look.ledger, { ...filter, withChanges: true, limit: filter.limit + 1 });
  const newest = ids.slice(0, filter.limit);
  const more = ids.length > filter.limit;
  const among = more ? rootsThatMayWait(look).filter((root) => !newest.includes(root)) : [];
  const older = among.length > 0 ? rootIds(look.ledger, { ...filter, among, limit: MOST_OLDER_ROOTS }) : [];
  const isWaiting = ({ fates }: RootSummary): boolean => fates.waiting.files > 0;
  const summaries = newest.map((id) => reader.summary(id));
  return {
    waiting: [...summaries, ...older.map((id) => reader.summary(id))].filter(isWaiting),
    settled: summaries.filter((summary) => !isWaiting(summary)),
    more,
  };
}

/** The roots that last changed the open checkouts' uncommitted files, or made their unpushed commits. */
function rootsThatMayWait(look: Look): number[] {
  return look.places.open.flatMap(({ top, repository: id }) => {
    const repository = look.repository(id);
    const files = repository && look.workingFiles(repository, top);
    if (!files) return [];
    const paths = [...files.dirty.files.keys()].map((name) => files.pathOf(name));
    const commits = ifReadable(() => repository.unpushedByAgents()) ?? [];
    return [...rootsLatelyAt(look.ledger, paths), ...rootsOfCommits(look.ledger, id, commits)];
  });
}
