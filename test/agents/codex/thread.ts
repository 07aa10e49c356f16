import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../../recorder/recording';
import { patchOf, playing } from '../support';

/** Plays Codex: its hooks, and the rollouts that it writes beside them. */
export function codexAt(files = {}) {
  const w = playing('codex', files);
  const home = join(w.hooks.home, '.codex');
  let calls = 0;

  function thread(id, { root = id, header = {}, ephemeral = false } = {}) {
    const path = join(home, 'sessions', '2026', '01', '02', `${id}.jsonl`);
    const row = (type, payload) =>
      appendFileSync(path, `${JSON.stringify({ timestamp: new Date(Date.now() + 1), type, payload })}\n`);
    const item = (fields) => row('event_msg', { type: 'item_completed', item: fields });
    put(path, '');
    row('session_meta', { id, cwd: w.project, ...header });
    item({ type: 'UserMessage', id: 'first' });

    const common = {
      session_id: root,
      agent_id: root === id ? undefined : id,
      transcript_path: ephemeral ? null : path,
      cwd: w.project,
      turn_id: `${id}-turn`,
    };
    const hook = (event, fields = {}, env = {}) =>
      w.send({ hook_event_name: event, ...common, ...fields }, { env });

    async function begin(tool_name, tool_input, fields = {}) {
      const call = { tool_name, tool_input, tool_use_id: `call${++calls}`, ...fields };
      await hook('PreToolUse', call);
      return {
        id: call.tool_use_id,
        report: (tool_response = '') => hook('PostToolUse', { ...call, tool_response }),
        /** What the rollout gets at its end: an item, if it came that far, and the answer to the model. */
        leave(fields?) {
          if (fields) item({ id: call.parent_tool_use_id ?? call.tool_use_id, ...fields });
          row('response_item', { type: 'function_call_output', call_id: 'outer' });
        },
      };
    }

    return {
      path,
      common,
      row,
      hook,
      begin,
      shell: (command, fields = {}) => begin('Bash', { command }, fields),
      patch: (name, fields = {}) =>
        begin('apply_patch', { command: patchOf(`*** Add File: ${name}`, '+ARGUMENT') }, fields),
    };
  }

  async function start(id = 'a', { source = 'startup', env = {}, ...options } = {}) {
    const root = thread(id, options);
    await root.hook('SessionStart', { source, turn_id: undefined }, env);
    await root.hook('UserPromptSubmit', { prompt: `Prompt of ${id}` });
    return root;
  }

  async function session(id) {
    await w.sync();
    return w.api.session(id);
  }

  return Object.assign(w, { home, thread, start, session, put: (name, text) => put(w.file(name), text) });
}
