/** Plays Gemini CLI: its payloads, and the transcripts that it keeps beside them. */
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { put } from '../../recorder/recording';
import { playing } from '../support';

export const write = (file_path, content = 'ARGUMENT') => ({
  name: 'write_file',
  args: { file_path, content },
});
export const replace = (file_path, new_string = 'b') => ({
  name: 'replace',
  args: { file_path, old_string: 'a', new_string },
});
export const shell = (command, more = {}) => ({ name: 'run_shell_command', args: { command, ...more } });
export const invoke = (prompt) => ({ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } });

export const output = (...lines) => ({
  llmContent: ['<untrusted_context>', ...lines, '</untrusted_context>'].join('\n'),
});

/** The transcript's ending of a call that did not succeed. */
export const failure = (status, error) => ({
  status,
  result: [{ functionResponse: { response: { error } } }],
});

export function playingGemini(files = {}) {
  const w = playing('gemini', files);
  const chats = join(w.hooks.home, 'chats');
  const transcript = (who = 'a') => {
    const [session, agent] = who.split('/');
    return agent ? join(chats, session, `${agent}.jsonl`) : join(chats, `session-1-${session}.jsonl`);
  };
  let rows = 0;

  function append(who, row) {
    mkdirSync(dirname(transcript(who)), { recursive: true });
    appendFileSync(transcript(who), `${JSON.stringify(row)}\n`);
  }

  const event = (hook_event_name, fields = {}, options = {}) =>
    w.send(
      { session_id: 'a', transcript_path: transcript(), cwd: w.project, hook_event_name, ...fields },
      options,
    );

  /** The model asks for calls. The result notes how each ended. */
  function batch(who, ...calls) {
    const message = { id: `m${++rows}`, timestamp: new Date().toISOString(), type: 'gemini' };
    const note = (endings) =>
      append(who, {
        ...message,
        toolCalls: calls.map((call, index) => ({ ...call, status: 'scheduled', ...endings[index] })),
      });
    note([]);
    return (...endings) => note(calls.map((_, index) => ({ status: 'success', ...endings[index] })));
  }

  const before = ({ name, args }, options = {}) =>
    event('BeforeTool', { tool_name: name, tool_input: args }, options);
  const after = ({ name, args }, tool_response = {}) =>
    event('AfterTool', { tool_name: name, tool_input: args, tool_response });

  /** Writes the file, and answers as Gemini would. */
  function wrote(name, bytes, originalContent, newContent = bytes) {
    put(w.file(name), bytes);
    return {
      returnDisplay: {
        filePath: w.file(name),
        originalContent,
        newContent,
        isNewFile: originalContent === null,
      },
    };
  }

  async function start(prompt = 'Get going') {
    await event('SessionStart', { source: 'startup' });
    await event('BeforeAgent', { prompt });
  }

  function subagent(agent, prompt) {
    append(`a/${agent}`, { sessionId: agent, kind: 'subagent' });
    append(`a/${agent}`, { id: 'u', type: 'user', content: [{ text: prompt }] });
  }

  return Object.assign(w, { transcript, append, event, batch, before, after, wrote, start, subagent });
}
