/** Plays Copilot CLI: its hook payloads, and the files that it keeps of a session. */
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { contextChangesOf, turnsOf } from '../../../src/ledger/query/activity';
import { resolveSession } from '../../../src/ledger/query/sessions';
import { put } from '../../recorder/recording';
import { playing } from '../support';

const OWN_NAMES = { Bash: 'bash', Edit: 'edit', Write: 'create', Agent: 'task' };

/** A speaker is a path of ids from the root down, such as `a/kid/grandchild`. */
export function playingCopilot(files = {}) {
  const w = playing('copilot', files);
  let calls = 0;

  function folder(who) {
    const path = join(w.hooks.home, '.copilot', 'session-state', who.split('/')[0]);
    mkdirSync(path, { recursive: true });
    return path;
  }

  function row(who, type, data) {
    const agentId = who.split('/').slice(1).at(-1);
    const line = JSON.stringify({ type, data, agentId, timestamp: new Date().toISOString() });
    appendFileSync(join(folder(who), 'events.jsonl'), `${line}\n`);
  }

  function agentFields(who) {
    const [id, parent] = who.split('/').reverse();
    return parent && { agent_id: id, agent_type: 'general-purpose', parent_agent_id: parent };
  }

  function say(who, event, fields = {}, env = {}) {
    const common = { session_id: who.split('/').at(-1), timestamp: new Date().toISOString(), cwd: w.project };
    return w.send({ hook_event_name: event, ...common, ...agentFields(who), ...fields }, { env });
  }

  const prompt = (who, text = 'Go on') => say(who, 'UserPromptSubmit', { prompt: text });

  async function start(who = 'a', text = 'Begin', source = 'new', env = {}) {
    await say(who, 'SessionStart', { source, initial_prompt: text }, env);
    await prompt(who, text);
  }

  /** With `written: false`, the transcript does not have the call yet. */
  async function open(who, tool_name, tool_input, { written = true } = {}) {
    const [toolCallId, name] = [`call_${++calls}`, OWN_NAMES[tool_name] ?? tool_name];
    if (written) {
      row(who, 'assistant.message', { toolRequests: [{ toolCallId, name, arguments: tool_input }] });
      row(who, 'tool.execution_start', { toolCallId, toolName: name, arguments: tool_input });
    }
    const call = { tool_name, tool_input };
    await say(who, 'PreToolUse', call);
    return {
      toolCallId,
      end: (text = 'Done.') =>
        say(who, 'PostToolUse', {
          ...call,
          tool_result: { result_type: 'success', text_result_for_llm: text },
        }),
      fail: () => say(who, 'PostToolUseFailure', { ...call, error: 'It failed.' }),
      deny: () =>
        row(who, 'tool.execution_complete', { toolCallId, success: false, error: { code: 'denied' } }),
    };
  }

  async function write(who, path, text) {
    const { end } = await open(who, 'Write', { path, file_text: text });
    put(w.file(path), text);
    await end();
  }

  /** Its session id is an internal one, as under a nested subagent. */
  async function startSubagent(who) {
    const transcriptPath = join(folder(who), 'events.jsonl');
    const fields = { sessionId: 'internal', timestamp: Date.now(), cwd: w.project, transcriptPath };
    await w.send({ ...fields, agentName: 'general-purpose', ...agentFields(who) });
    await prompt(who, 'The task');
  }

  /** By the agent's id, with the ids of other sessions also as the agent's. */
  async function sessions() {
    await w.sync();
    const all = w.api.sessions({});
    const native = (id) => all.find((each) => each.id === id)?.nativeId ?? null;
    return Object.fromEntries(
      all.map((each) => [
        each.nativeId,
        { ...each, parent: native(each.parent), forkedFrom: native(each.forkedFrom) },
      ]),
    );
  }

  const query = (ask) => async (session) => {
    await w.sync();
    return ask(w.context.ledger, resolveSession(w.context.ledger, session));
  };

  const [turns, contextChanges] = [query(turnsOf), query(contextChangesOf)];
  return Object.assign(w, {
    folder,
    row,
    say,
    prompt,
    start,
    open,
    write,
    startSubagent,
    sessions,
    turns,
    contextChanges,
  });
}

export async function started(files = {}) {
  const w = playingCopilot(files);
  await w.start();
  return w;
}
