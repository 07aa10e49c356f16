/** What the confirmation before a deletion says. */
import type { DeletionExtent } from '../ledger/erase/deletion';
import type { SessionRecord } from '../model/session';
import { counted } from '../text/quantities';

export function describeDeletion({ parent, pinned }: SessionRecord, extent: DeletionExtent): string[] {
  const who =
    extent.descendants > 0
      ? `this session and its ${counted(extent.descendants, 'descendant')}`
      : 'this session';
  const changes = `${counted(extent.changes, 'change')} to ${counted(extent.files, 'file')}`;
  return [
    `This erases ${who}: ${counted(extent.prompts, 'prompt')}, ${counted(extent.calls, 'call')}, any tasks, and the recorded contents of ${changes}.`,
    parent === null
      ? `The whole lineage goes from Files Changed${pinned ? ', although it is pinned' : ''}.`
      : 'The changes stay listed under the root, marked as deleted and without diffs. The arguments of the call that started it go too.',
    "Your files and the agent's own transcripts are not touched. This cannot be undone.",
  ];
}
