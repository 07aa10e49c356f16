import type { RootFilter } from '../../model/session';
import type { Look } from '../fate/look';
import type { FilesChangedReader } from './files-changed';
import { overviewOf } from './overview';

/** Where the files that the badge counts are now. */
export function waitingPaths(look: Look, reader: FilesChangedReader, filter: RootFilter): string[] {
  return overviewOf(look, reader, filter).waiting.flatMap(({ session }) =>
    reader
      .page({ session: session.id })
      .files.filter(({ waiting }) => waiting)
      .map(({ path, pending }) => pending?.path ?? path),
  );
}
