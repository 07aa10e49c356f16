// Usage: node --import=tsx test/released/make-waiting-entries.ts <a release's dist folder> <its entries' format>
// Adds to data/waiting-entries/ the inbox that the release's hook leaves when nothing drains it. Linux or macOS.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sandbox } from '../support/sandbox';
import { RELEASED } from './answers';
import { RECORDED_IN, VERSIONS } from './waiting-entries';

const [dist, format] = process.argv.slice(2);
const folder = join(RELEASED, 'waiting-entries', `format-${format}`);
assert.ok(!existsSync(folder), `${folder} is released, and must stay as it is.`);

const { store, env } = sandbox();
cpSync(join(dist, 'hook.js'), join(store.bin, 'hook.js'));
function hook(hook_event_name: string, call: object) {
  const input = JSON.stringify({ hook_event_name, session_id: 'waiting', cwd: RECORDED_IN, ...call });
  execFileSync(process.execPath, [join(store.bin, 'hook.js'), 'claude-code'], { env, input });
}

mkdirSync(RECORDED_IN);
try {
  for (const [name, versions] of Object.entries(VERSIONS)) {
    const file_path = join(RECORDED_IN, name);
    writeFileSync(file_path, versions[0]);
    for (const [index, version] of versions.slice(1).entries()) {
      const call = { tool_name: 'Write', tool_use_id: `${name}-${index}`, tool_input: { file_path } };
      hook('PreToolUse', call);
      writeFileSync(file_path, version);
      hook('PostToolUse', call);
    }
  }
} finally {
  rmSync(RECORDED_IN, { recursive: true });
}
cpSync(store.inbox, join(folder, 'store', 'inbox'), { recursive: true });
