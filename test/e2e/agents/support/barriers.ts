// Files by which a test, a scripted step and an agent's command wait for each other.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** Both ways of waiting end when the file's folder goes, so that a failed test leaves nothing running. */
export async function appears(path: string) {
  while (!existsSync(path) && existsSync(dirname(path))) await setTimeout(20, undefined, { ref: false });
}

export const untilExists = (path: string) =>
  `while [ ! -e '${path}' ] && [ -d '${dirname(path)}' ]; do sleep 0.02; done`;
