/** The parts of the service that read and act on changes. They share what has been diffed already. */
import { readContent } from '../ledger/contents';
import { Measure } from '../review/measure';
import { type AuthorshipApi, authorshipApi } from './authorship';
import type { Context } from './context';
import { type ExportApi, exportApi } from './export';
import { type FilesApi, filesApi } from './files';
import { type MarksApi, marksApi } from './marks';
import { type RevertApi, revertApi } from './revert';
import { type TurnGroupsApi, turnGroupsApi } from './turn-groups';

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
