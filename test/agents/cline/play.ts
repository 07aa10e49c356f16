/** Plays Cline's CLI: its hook payloads, and the files that it keeps of a session. */
import { join } from 'node:path';
import { nextMoment } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { playing } from '../support';

export const DENIED = {
  error: '[object Object]',
  output: {
    error:
      'This tool call was rejected by the user and not executed. -- NOT a tool or system failure. Clarify.',
  },
};

export function playingCline(files = {}) {
  const w = playing('cline', files);
  const data = join(w.hooks.home, '.cline', 'data');
  let ids = 0;

  /** One agent of the session `root`. `file` is the name of its messages' file. */
  function agentOf(root, agent_id, { parent_agent_id = null, file = root, messages = [] } = {}) {
    let iteration = 0;
    const save = () =>
      put(join(data, 'sessions', root, `${file}.messages.json`), JSON.stringify({ messages }, null, 2));
    function add(role, part) {
      nextMoment();
      messages.push({ id: `msg_${++ids}`, role, content: [part], ts: Date.now() });
      nextMoment();
    }
    /** The payload is made now, and sent when the result is called. */
    function later(hookName, fields = {}) {
      const timestamp = new Date().toISOString();
      const common = { clineVersion: '', timestamp, taskId: `conv_${agent_id}`, workspaceRoots: [w.project] };
      const who = { sessionContext: { rootSessionId: root }, agent_id, parent_agent_id };
      nextMoment();
      return (env = {}) => w.send({ ...common, ...who, hookName, ...fields }, { env });
    }
    const steer = (text) =>
      add('user', { type: 'text', text: `<user_input mode="act">${text}</user_input>` });
    /** Like Cline, it leaves the prompt to be saved with the model's first answer. */
    function ask(text) {
      iteration = 0;
      steer(text);
      return later('agent_start');
    }
    async function begin(name, input) {
      const call = { id: `call_${++ids}`, name, input };
      add('assistant', { type: 'tool_use', ...call });
      save();
      await later('tool_call', { iteration: ++iteration, tool_call: call, preToolUse: {} })();
      return (result: object = { output: { success: true } }) =>
        later('tool_result', { iteration, tool_result: { ...call, ...result }, postToolUse: {} })();
    }
    async function write(path, text) {
      const end = await begin('editor', { path, new_text: text });
      put(w.file(path), text);
      await end();
    }
    function finish(hookName = 'agent_end') {
      add('assistant', { type: 'text', text: 'Finished.' });
      save();
      return later(hookName);
    }
    return { messages, save, later, steer, ask, begin, write, finish };
  }

  const record = (root, fields = {}) =>
    put(join(data, 'sessions', root, `${root}.json`), JSON.stringify({ session_id: root, ...fields }));

  function session(root = 'a', fields = {}, messages = []) {
    record(root, fields);
    return agentOf(root, `lead-${++ids}`, { messages });
  }

  return Object.assign(w, { data, agentOf, record, session });
}
