/** Puts together the APIs that read and act on changes. They share one cache of diffs. */
import { DiffCache } from '../changes/lines/diff-cache';
import { readContent } from '../ledger/contents/contents';
import type { StoreContext } from '../ledger/database/store-context';
import { type AuthorshipApi, authorshipApi } from './authorship';
import { type ExportApi, exportApi } from './export';
import { type FilesApi, filesApi } from './files';
import { type GroupsApi, groupsApi } from './groups';
import { type MarksApi, marksApi } from './marks';
import { type RevertApi, revertApi } from './revert';

export type ChangesApi = AuthorshipApi & ExportApi & FilesApi & MarksApi & RevertApi & GroupsApi;

export function changesApi(context: StoreContext): ChangesApi {
  const diffs = new DiffCache((hash) => readContent(context.ledger, hash));
  return {
    ...authorshipApi(context, diffs),
    ...exportApi(context),
    ...filesApi(context, diffs),
    ...marksApi(context),
    ...revertApi(context),
    ...groupsApi(context, diffs),
  };
}
