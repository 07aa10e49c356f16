/** Which of the files that git stores may be read, and what state one is given. */
import { join } from 'node:path';
import { type FileState, modeFromGit, stateWith, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { holdsPrivateKey } from '../secrets';
import type { Git } from './git';

export const reasonNotToRead = (
  { root, rules }: Git,
  name: string,
  size: number,
): UnknownReason | undefined =>
  rules.withhold(join(root, name)) ?? (size > rules.maxFileBytes ? 'too-large' : undefined);

/** `contents` is undefined for a blob that could not be read. A mode that this disk cannot keep is left out. */
export function storedState(
  contents: Buffer | UnknownReason | undefined,
  gitMode: string,
  mark: GitMark,
): FileState {
  const isSecret = Buffer.isBuffer(contents) && holdsPrivateKey(contents);
  return stateWith(isSecret ? 'excluded' : (contents ?? 'not-captured'), {
    mode: mark.modes.find((mode) => mode === modeFromGit(gitMode)),
  });
}
