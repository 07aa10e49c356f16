/** From an open diff back to the file that it was opened for. */
import type { ChangedFile } from '../../model/changed-file';
import { Refusal } from '../../model/refusal';
import type { Scope } from '../../model/scope';
import type { ListedFile } from '../diffs/uri';
import type { LiveLedger } from '../live/live-ledger';
import { Workspace } from '../workspace';
import type { Listing } from './comparisons';

/** Leaves out a selection's paths. */
export const scopeOf = ({ session, turn, alone, origin }: Scope): Scope => ({ session, turn, alone, origin });

export const isSameScope = (a: Scope, b: Scope): boolean =>
  JSON.stringify(scopeOf(a)) === JSON.stringify(scopeOf(b));

export const isSameFile = (a: ChangedFile, b: ChangedFile): boolean =>
  a.path === b.path && a.imported === b.imported;

export async function listingOf({ api }: LiveLedger, scope: Scope): Promise<Listing> {
  const [{ title }, workspace] = await Promise.all([api.session(scope.session), Workspace.current()]);
  return { scope, title, workspace };
}

/** The file as it is now, with any changes that came after its diff was opened. */
export async function lookUpListed(
  ledger: LiveLedger,
  { scope, newestReceipt }: ListedFile,
): Promise<{ file: ChangedFile; listing: Listing }> {
  const [file] = await ledger.api.filesWith(scope, [newestReceipt]);
  if (!file) throw new Refusal('That file is no longer listed.');
  return { file, listing: await listingOf(ledger, scope) };
}
