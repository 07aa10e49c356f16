/** Follows a secret to the ordinary names that calls move or copy it to, so that it stays a secret there. */
import type { CommandReading } from '../capture/commands/read-command';
import type { FolderRules } from '../capture/folders/area';
import type { PathTest } from '../capture/secrets';
import type { FoundChange } from '../capture/watch-paths';
import { isExcluded } from '../model/file-state';
import type { FolderWatch, Watch } from '../model/watch';
import type { Store } from '../store/paths';
import { readSecretAliases, updateSecretAliases } from '../store/secret-aliases';

/** Adds the names that earlier calls gave to secrets. They are read only once a path is asked about. */
export function withSecretAliases(store: Store, isSecret: PathTest): PathTest {
  let aliases: Set<string> | undefined;
  return (path) => isSecret(path) || (aliases ??= new Set(readSecretAliases(store))).has(path);
}

/** What a command's words say about secrets, also about those outside the folders that are compared. */
export function secretsInCommand(
  { writes, transfers }: CommandReading,
  isSecret: PathTest,
): Pick<FolderWatch, 'secretCopies' | 'writesSecret'> {
  const secretCopies = transfers.flatMap(({ from, to }) => (isSecret(from) ? to : []));
  return {
    ...(secretCopies.length > 0 && { secretCopies }),
    ...(writes.some(({ path, effect }) => effect === 'write' && isSecret(path)) && { writesSecret: true }),
  };
}

/** Remembers where a call has put secrets, and forgets the names that it has removed. */
export function followSecrets(watch: Watch | undefined, changes: FoundChange[], rules: FolderRules): void {
  const copies = (watch?.kind === 'folders' && watch.secretCopies) || [];
  const isAlias = ({ path, after, movedFrom }: FoundChange): boolean =>
    isExcluded(after) &&
    !rules.isSecret(path) &&
    (copies.includes(path) || (movedFrom !== undefined && rules.isSecret(movedFrom)));
  // What git takes away, as into a stash, it may bring back.
  const isRemoved = ({ before, after, gitOperation }: FoundChange): boolean =>
    isExcluded(before) && after.kind === 'absent' && gitOperation === undefined;
  const pathsOf = (test: (change: FoundChange) => boolean): string[] =>
    changes.filter(test).map(({ path }) => path);
  updateSecretAliases(rules.store, pathsOf(isAlias), pathsOf(isRemoved));
}
