import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../model/refusal';
import type { Git } from '../folders/git';

const BY_FILE = { 'rebase-merge': 'rebase', 'rebase-apply': 'rebase or git am', MERGE_HEAD: 'merge' };

/** These are asked of git, because a reftable keeps them in no file. */
const BY_REF = { CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'git revert' };

/** Refuses while git is in the middle of something: a commit would conclude it, and the index is its workplace. */
export function expectNothingUnfinished(git: Git): void {
  const answers = git.lines(['cat-file', '--batch-check'], { input: `${Object.keys(BY_REF).join('\n')}\n` });
  const operation =
    Object.entries(BY_FILE).find(([name]) => existsSync(join(git.folder, name)))?.[1] ??
    Object.values(BY_REF).find((_, at) => answers[at]?.includes(' commit '));
  if (operation !== undefined)
    throw new Refusal(`A ${operation} is in progress in ${git.root}. Finish or abort it first.`);
  if (git.bytes(['ls-files', '--unmerged']).length > 0)
    throw new Refusal(`${git.root} has files with conflicts. Resolve them first.`);
}
