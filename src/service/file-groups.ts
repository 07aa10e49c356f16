import type { FilesChanged, Totals } from '../review/model';
import { totalsOf } from '../review/net';
import type { FilesApi } from './files';

export type FileGroup = 'live' | 'imported';

export interface GroupedFiles extends Omit<FilesChanged, 'totals'> {
  totals: Record<FileGroup, Totals>;
}

export interface FileGroupsApi {
  /** `filesWithin`, with the files of one group only, so that each group is paged by itself. */
  filesInGroup(session: string, group: FileGroup, limit: number): GroupedFiles;
}

export function fileGroupsApi(api: FilesApi): FileGroupsApi {
  return {
    filesInGroup(session, group, limit) {
      const all = api.filesWithin(session);
      const { live = [], imported = [] } = Object.groupBy(all.files, (file) =>
        file.imported ? 'imported' : 'live',
      );
      return {
        ...all,
        files: { live, imported }[group].slice(0, limit),
        totals: { live: totalsOf(live, all.unknown.length), imported: totalsOf(imported, 0) },
      };
    },
  };
}
