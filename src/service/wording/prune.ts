import { counted, formatBytes } from '../../text/quantities';
import type { PruneResult } from '../lifecycle';

/** Sentences that say what a prune did. Secrets come first, because a notification shows only the beginning. */
export function describePruning(result: PruneResult): string[] {
  const { rootsDeleted, rootsExpired, bytesBefore, bytesAfter } = result;
  const { files, revertCopies, texts, uploads } = result.secrets;
  return [
    files > 0 && `Erased the recorded contents of ${counted(files, 'secret file')}.`,
    revertCopies > 0 &&
      `Erased what reverts had saved of ${counted(revertCopies, 'secret file')}, so undo cannot bring that back.`,
    uploads > 0 && `Erased ${counted(uploads, 'upload')} with a private key.`,
    texts > 0 && `Took secrets out of ${counted(texts, 'text')}, such as prompts and commands.`,
    `Deleted ${counted(rootsDeleted, 'session')}, and the contents of ${rootsExpired} more.`,
    `The store went from ${formatBytes(bytesBefore)} to ${formatBytes(bytesAfter)}.`,
  ].filter((sentence) => sentence !== false);
}
