// Claude Code saves its transcripts about every 100 ms, so they lag behind its screen and its requests to the model.
// Whatever depends on them, such as an import or its own /branch, has to wait for them first.

import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../../support/sandbox';
import { eventually } from '../../editor/support/eventually';

export const PATIENCE_MS = 60_000;

/** Waits until one transcript holds `text` and, if given, `followedBy` after it. */
export function untilSaved(box: Sandbox, text: string, followedBy = '') {
  const holdsIt = (name: string) => {
    const rows = readFileSync(join(box.home, name), 'utf8');
    return rows.includes(text) && rows.includes(followedBy, rows.indexOf(text));
  };
  return eventually(() => {
    const names = globSync('.claude/projects/**/*.jsonl', { cwd: box.home });
    assert.ok(names.some(holdsIt), `No transcript holds ${text} ${followedBy}`);
  }, PATIENCE_MS);
}
