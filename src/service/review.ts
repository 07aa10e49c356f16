/** The parts of the service that read and act on changes. They share what has been diffed already. */
import { type ExportApi, exportApi } from '../changes/export-patch';
import { type AuthorshipApi, authorshipApi } from '../changes/file-history';
import { type TurnGroupsApi, turnGroupsApi } from '../changes/files/groups';
import { type MarksApi, marksApi } from '../changes/files/review-marks';
import { Measure } from '../changes/lines/diff-cache';
import { readContent } from '../ledger/contents/contents';
import type { Context } from '../ledger/database/store-context';
import { type FilesApi, filesApi } from './files';
import { type RevertApi, revertApi } from './revert';

export type ReviewApi = AuthorshipApi & ExportApi & FilesApi & MarksApi & RevertApi & TurnGroupsApi;

export function reviewApi(context: Context): ReviewApi {
  const measure = new Measure((hash) => readContent(context.ledger, hash));
  return {
    ...authorshipApi(context, measure),
    ...exportApi(context),
    ...filesApi(context, measure),
    ...marksApi(context),
    ...revertApi(context),
    ...turnGroupsApi(context, measure),
  };
}
