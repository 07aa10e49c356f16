/** Who is beginning or closing a call. That is the hook's caller, because the resident recorder outlives every run. */
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Holder } from '../../model/open-call';
import type { Store } from '../paths';
import { isGone, markProcess } from '../process-mark';

export function thisHolder({ root, caller }: Store): Holder | undefined {
  const pid = caller?.pid ?? process.pid;
  // Only the host is taken from this mark. `markProcess(pid)` would give none for a caller that has ended already.
  const mark = markProcess(process.pid);
  return mark && { ...mark, pid, request: caller?.request && relative(root, caller.request.file) };
}

export const hasLeft = (store: Store, holder: Holder | undefined): boolean =>
  isGone(holder) || (holder?.request !== undefined && !existsSync(join(store.root, holder.request)));
