/** The side of VS Code's own agent, written from its documentation. */
import { join } from 'node:path';
import { playing } from '../support';

/** `through` are the hooks that each payload is sent to, in turn. */
export function playingVsCode(files = {}, through = ['copilot']) {
  const w = playing('copilot', files);
  let calls = 0;

  const payload = (event, fields = {}) => ({
    timestamp: new Date().toISOString(),
    hook_event_name: event,
    session_id: 'a',
    transcript_path: join(w.hooks.home, 'GitHub.copilot-chat', 'transcripts', 'a.jsonl'),
    cwd: w.project,
    ...fields,
  });
  async function say(event, fields = {}) {
    const sent = payload(event, fields);
    for (const as of through) await w.send(sent, { as });
  }
  async function start(prompt = 'Fix it') {
    await say('SessionStart', { source: 'new' });
    await say('UserPromptSubmit', { prompt });
  }
  async function open(tool_name, tool_input, fields = {}) {
    const id = `toolu_${++calls}`;
    const call = { tool_name, tool_input, tool_use_id: `${id}__vscode-17${calls}`, ...fields };
    await say('PreToolUse', call);
    return { id, end: (tool_response = '') => say('PostToolUse', { ...call, tool_response }) };
  }
  /** An edit by the tool whose arguments do not tell its result, so that a test may write anything. */
  const replace = (name, fields = {}) =>
    open('insert_edit_into_file', { filePath: w.file(name), code: 'ARGUMENT' }, fields);
  return Object.assign(w, { payload, say, start, open, replace });
}
