import assert from 'node:assert/strict';
import { playingCursor } from './cursor/play';
import { sessionsOf } from './lineage';
import { playingVsCode } from './vscode/play';

describe('a session that inherits the variable of a running command', () => {
  async function edgeOf(as, payload) {
    const w = playingCursor();
    await w.start('outer');
    await w.open('outer', 'Shell', { command: 'npm test' });
    await w.send(payload(w), { as, env: { CURSOR_CONVERSATION_ID: 'outer' } });
    return (await sessionsOf(w)).find(({ nativeId }) => nativeId === 'inner').edge;
  }
  const cursor = (cursor_version) => (w) => w.payload('inner', 'sessionStart', { cursor_version });

  it('is a child if it runs on Cursor’s command line', async () => {
    assert.equal(await edgeOf('cursor', cursor('2026.09.01-abc')), 'session_spawn');
  });

  it('is no child if it is a chat in Cursor’s editor', async () => {
    assert.equal(await edgeOf('cursor', cursor('3.18.0')), null);
  });

  it('is no child if it is a chat in VS Code', async () => {
    const start = () => playingVsCode().payload('SessionStart', { session_id: 'inner', source: 'new' });
    assert.equal(await edgeOf('copilot', start), null);
  });
});
