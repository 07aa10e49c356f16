/** Erases from a store what today's rules for secrets would not have let in. */
import { holdsPrivateKey, reportedPathTest } from '../../capture/secrets';
import type { StoreContext } from '../../ledger/database/store-context';
import { requestScrub } from '../../ledger/erase/scrub';
import { eraseSecretFiles, findKeyContents } from '../../ledger/erase/secret-files';
import { maskStoredTexts } from '../../ledger/erase/secret-texts';
import { maskRejected } from '../../ledger/record/rejected';
import { forgetEditedFilesWhere } from '../../store/edited-files';
import { namesIn } from '../../store/folder';
import type { Settings } from '../../store/settings';
import { readUpload, removeUpload } from '../../store/uploads';

export interface ErasedSecrets {
  /** Files whose recorded contents were erased. They are still listed. */
  files: number;
  /** Files for which a revert can no longer be undone. */
  revertCopies: number;
  /** Prompts, titles, commands, tasks and rejected messages. */
  texts: number;
  uploads: number;
}

/** The bytes are gone only after `finishErasing`, which also removes the snapshots that no open call needs. */
export function eraseSecrets({ store, ledger }: StoreContext, { secretPatterns }: Settings): ErasedSecrets {
  const keys = findKeyContents(ledger);
  const inLedger = ledger.write(() => {
    requestScrub(ledger);
    const { commands, ...erased } = eraseSecretFiles(ledger, secretPatterns, keys);
    return { ...erased, texts: commands + maskStoredTexts(ledger) + maskRejected(ledger, secretPatterns) };
  });
  const isSecret = reportedPathTest(secretPatterns, []);
  forgetEditedFilesWhere(store, ({ path }) => isSecret(path));
  const uploads = namesIn(store.uploads).filter((ref) =>
    holdsPrivateKey(readUpload(store, ref) ?? Buffer.of()),
  );
  for (const ref of uploads) removeUpload(store, ref);
  return { ...inLedger, uploads: uploads.length };
}
