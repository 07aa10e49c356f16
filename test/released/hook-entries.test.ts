// The files in data/hook-entries are what the released version wrote. They sit in users' settings: different bytes
// show every connection as out of date, and make Codex ask for approval again.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/agents/connectors';
import { filesWrittenBy } from './hook-entries';

const RELEASED_CONNECTIONS = ['claude-code', 'codex', 'opencode', 'copilot', 'gemini', 'cursor', 'ahp'];

/** A platform has a file of its own only where its bytes differ from those for Linux. */
function releasedText(agent, platform) {
  const files = [`${agent}.${platform}.txt`, `${agent}.txt`];
  return readFileSync(
    files.map((name) => join(__dirname, 'data/hook-entries', name)).find(existsSync),
    'utf8',
  );
}

describe('the hook entries of the released version', () => {
  for (const agent of RELEASED_CONNECTIONS) {
    for (const platform of ['linux', 'darwin', 'win32'] as const) {
      it(`keep their bytes for ${agent} on ${platform}`, () => {
        assert.equal(filesWrittenBy(connect, agent, platform), releasedText(agent, platform));
      });
    }
  }
});
