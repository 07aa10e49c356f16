/** What was recorded live and what was imported are paged and counted apart. */
import type { ChangedFile, FilesChanged, Totals } from '../../model/changed-file';
import { totalsOf } from './net';

export type FileGroup = 'live' | 'imported';

export type GroupTotals = Record<FileGroup, Totals>;

export interface GroupedFiles extends Omit<FilesChanged, 'totals'> {
  totals: GroupTotals;
}

export const filesIn = (group: FileGroup, files: readonly ChangedFile[]): ChangedFile[] =>
  files.filter(({ imported }) => imported === (group === 'imported'));

export function groupTotalsOf(files: readonly ChangedFile[], unknown: number): GroupTotals {
  return {
    live: totalsOf(filesIn('live', files), unknown),
    imported: totalsOf(filesIn('imported', files), 0),
  };
}

/**
 * The totals to show: the live ones, or the imported ones if no file was recorded live, as in an export or a revert.
 */
export function displayedTotals({ live, imported }: GroupTotals): Totals {
  return live.files > 0 ? live : { ...imported, unknown: live.unknown };
}
