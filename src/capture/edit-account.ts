/**
 * Corrects an edit's "before" with the agent's own account, since the file may change while the edit awaits approval.
 */
import type { EditAccount, FileAccount } from '../model/edit-account';
import {
  ABSENT,
  bytesIn,
  type FileState,
  isSameState,
  stateWith,
  unknownState,
  withoutContents,
} from '../model/file-state';
import { type PathWatch, stateAtStart } from '../model/watch';
import { earlierBytes, isStillToCome, type Watched } from './earlier-bytes';
import { differsOnlyInCase } from './letter-case';
import { realPathOf } from './real-path';
import { holdsPrivateKey } from './secrets';
import type { CaptureRules, FoundChange } from './watch-paths';

export interface AccountedChange {
  change: FoundChange;
  /** False if the change may hold more than the tool's own write. */
  isExact: boolean;
  /** The file changed between the call's start and the tool's write. */
  hasWaited: boolean;
}

/** `changes` are those found on the disk. Replacements are not sought in a file for which `isCrowded` holds. */
export function correctByAccount(
  changes: FoundChange[],
  account: EditAccount,
  watch: PathWatch | undefined,
  rules: CaptureRules,
  isCrowded: (path: string) => boolean,
): AccountedChange[] {
  const found = new Map(changes.map((change) => [change.path, change]));
  const watched = new Map(watch?.files.map((file) => [file.path, file]));
  // A file that looks untouched may have been changed by someone, and changed back by the edit.
  const changeOf = (name: string): FoundChange | undefined => {
    const path = realPathOf(name);
    const file = found.has(path) ? undefined : watched.get(path);
    return file ? { path, before: stateAtStart(file), after: stateAtStart(file) } : found.get(path);
  };

  return account.flatMap((file) => {
    const written = changeOf(file.path);
    if (!written) return [];
    const { movedFrom = written.path } = written;
    const respelled = differsOnlyInCase(movedFrom, written.path) ? found.get(movedFrom) : undefined;
    const source =
      respelled ??
      (file.kind === 'replacements' && file.from !== undefined ? changeOf(file.from) : undefined);
    const overwritten = source ?? written;
    const { before, isExact } = earlierState(file, overwritten, written.after, rules);
    const isDeferred =
      file.kind === 'replacements' && before !== overwritten.before && isCrowded(overwritten.path);
    const hasWaited = before !== overwritten.before && !isDeferred;
    const corrected = hasWaited ? { ...overwritten, before } : overwritten;

    let all = [corrected];
    if (source) {
      const isMove = source.after.kind === 'absent' && written.before.kind === 'absent';
      all = [corrected, isMove ? { ...written, movedFrom: source.path } : written];
    }
    // If either side is a secret, both are withheld.
    if (hasWaited && before.kind === 'unknown' && before.reason === 'excluded')
      all = all.map((change) => ({ ...change, after: withoutContents(change.after) }));
    return all
      .filter((change) => (hasWaited || found.has(change.path)) && !isSameState(change.before, change.after))
      .map((change) => ({ change, isExact: isExact && !isDeferred, hasWaited }));
  });
}

/** Returns the change's own "before" where the account agrees with it. */
function earlierState(
  file: FileAccount,
  { path, before: watched }: FoundChange,
  after: FileState,
  rules: CaptureRules,
): { before: FileState; isExact: boolean } {
  // The account must not bring back contents that we left out on purpose, such as a secret's.
  if (watched.kind === 'unknown' && watched.reason !== 'not-captured')
    return { before: watched, isExact: true };
  const seen: Watched = watched.kind === 'bytes' ? watched.bytes : watched.kind;
  const { before, isExact } = earlierBytes(file, seen, bytesIn(after));
  if (before === seen || (typeof before !== 'string' && bytesIn(watched)?.equals(before)))
    return { before: watched, isExact };
  if (before === 'absent') return { before: ABSENT, isExact };
  if (before === 'unknown') return { before: unknownState('not-captured'), isExact };
  const isSecret = rules.withhold(path) === 'excluded' || holdsPrivateKey(before);
  const contents = isSecret ? 'excluded' : before.length > rules.maxFileBytes ? 'too-large' : before;
  return { before: stateWith(contents, { mode: after.kind === 'absent' ? undefined : after.mode }), isExact };
}

/** Leaves out each change that is someone else's, because the file does not hold the edit yet. */
export function withoutEditsToCome(changes: FoundChange[], account: EditAccount = []): FoundChange[] {
  const files = new Map(account.map((file) => [realPathOf(file.path), file]));
  return changes.filter(({ path, before, after }) => {
    const file = files.get(path);
    if (file?.kind !== 'replacements' || file.from !== undefined || after.kind !== 'bytes') return true;
    return !isStillToCome(file.replacements, bytesIn(before), after.bytes);
  });
}

/** The account as it may be stored with an open call: without the texts of a file whose contents we leave out. */
export function storableAccount(account: EditAccount, watch: PathWatch): EditAccount {
  const read = new Set(
    watch.files.filter(({ before }) => before.side.kind === 'bytes').map(({ path }) => path),
  );
  return account.flatMap((file): FileAccount[] => {
    if (file.kind !== 'replacements' && file.kind !== 'original')
      return [{ path: file.path, kind: file.kind }];
    const paths =
      file.kind === 'replacements' && file.from !== undefined ? [file.from, file.path] : [file.path];
    const isStorable =
      paths.every((path) => read.has(realPathOf(path))) &&
      !holdsPrivateKey(Buffer.from(JSON.stringify(file)));
    return isStorable ? [file] : paths.map((path) => ({ path, kind: 'written' }));
  });
}
