/** The uncommitted work that went with a linked worktree. Its other files are safe in the repository. */
import { createHash } from 'node:crypto';
import { ABSENT, stateWith } from '../../model/file-state';
import type { Area } from '../../model/watch';
import type { AreaChanges, FolderComparison } from './compare';
import { Git, isRepository } from './git';
import { readKept, readManifest } from './kept-files';
import { snapshotFolder } from './snapshots';

/** `areas` are all that the call watched. Git is asked through one of them, as the call may have committed the work. */
export function workLostWith(
  worktree: Area,
  areas: readonly Area[],
  { rules, allowance }: FolderComparison,
): AreaChanges {
  const folder = snapshotFolder(rules.store, worktree.root);
  const algorithm = worktree.git?.head?.length === 64 ? 'sha256' : 'sha1';
  const files = (readManifest(folder, worktree.manifest)?.files ?? []).flatMap(([name, kept]) => {
    const bytes = kept && readKept(folder, kept);
    if (!kept || !Buffer.isBuffer(bytes)) return [];
    const id = createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
    return { name, id, before: stateWith(bytes, kept) };
  });
  const checkout = areas.find(({ root }) => isRepository(root));
  const input = files.map(({ id }) => `${id}\n`).join('');
  const inGit = new Set(
    checkout && input
      ? new Git(checkout.root, rules).lines(['cat-file', '--batch-check=%(objectname)'], { input })
      : [],
  );
  return {
    changes: files.flatMap(({ name, id, before }) =>
      inGit.has(id) ? [] : { name, before: allowance.admit(before), after: ABSENT },
    ),
    appeared: [],
  };
}
