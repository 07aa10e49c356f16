/** Begins and ends a call's watch. The code that watches whole folders is loaded only when a call needs it. */

/* eslint-disable @typescript-eslint/no-require-imports -- An edit must not pay for loading what a shell call needs. */
import type { Call } from '../agents/kit/signal';
import type { FolderRules } from '../capture/folders/area';
import { findChanges, type FoundChange } from '../capture/watch-paths';
import type { OpenCall } from '../model/open-call';
import type { Watch } from '../model/watch';

export function beginWatch(
  { reporter: { session }, folder: callFolder }: OpenCall,
  call: Call,
  rules: FolderRules,
): Watch {
  const { watchFolders } = require('../capture/folders/begin') as typeof import('../capture/folders/begin');
  const folders = [
    call.kind === 'shell' ? callFolder : undefined,
    session.cwd,
    ...(session.workspaceRoots ?? []),
  ];
  return watchFolders(
    folders.filter((folder) => folder !== undefined),
    rules,
  );
}

/** `named` are the paths that an edit named at its end. `gap` says what could not be observed. */
export function endWatch(
  { kind, watch, since }: OpenCall,
  named: string[],
  rules: FolderRules,
): { changes: FoundChange[]; gap?: string } {
  if (watch?.kind === 'paths' || kind === 'edit') {
    return { changes: findChanges(watch?.kind === 'paths' ? watch : undefined, named, rules) };
  }
  if (!watch)
    return { changes: [], gap: 'The start of this call was not recorded, so what it changed is not known.' };
  const { compareFolders } = require('../capture/folders/end') as typeof import('../capture/folders/end');
  const { changes, gaps } = compareFolders(watch, Date.parse(since), rules);
  const others = gaps.length > 1 ? ` ${gaps.length - 1} more could not be observed.` : '';
  return { changes, gap: gaps[0] && `${gaps[0]}, so changes there may be missing.${others}` };
}
