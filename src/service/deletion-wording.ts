/** What the confirmation before a deletion says. */
import type { DeletionExtent } from '../ledger/erase/deletion';
import { describeUndo, type SavedUndo } from '../ledger/erase/lost-undos';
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
    ...describeLostUndos(extent.undos),
    "Your files stay as they are now, and so do the agent's own transcripts. This cannot be undone.",
  ];
}

export function describeLostUndos(undos: SavedUndo[]): string[] {
  if (undos.length === 0) return [];
  const [which, they] =
    undos.length === 1 ? ['this revert', 'it'] : [`these ${undos.length} reverts`, 'they'];
  return [
    `You will no longer be able to undo ${which}. The saved copies of what ${they} removed or overwrote are erased too:`,
    ...undos.map(describeUndo),
  ];
}
