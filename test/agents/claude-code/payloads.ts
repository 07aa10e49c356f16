import type { Agent } from '../conformance/agent';
import { playing } from '../support';

export const agent: Agent = {
  source: 'urn:anthropic:claude-code',
  differences: {},
  play(files) {
    const w = playing('claude-code', files);
    let [calls, prompt_id] = [0, undefined];
    const say = (event, fields = {}) =>
      w.send(w.hooks.payload(event, { session_id: 'a', prompt_id, ...fields }));

    async function begin(tool_name, tool_input, responseOf) {
      const call = { tool_name, tool_input, tool_use_id: `toolu_${++calls}` };
      const endBatch = (tool_response) => say('PostToolBatch', { tool_calls: [{ ...call, tool_response }] });
      await say('PreToolUse', call);
      return {
        id: call.tool_use_id,
        async succeed(output) {
          await say('PostToolUse', { ...call, tool_response: responseOf(output) });
          await endBatch(output);
        },
        async fail(error) {
          await say('PostToolUseFailure', { ...call, error, is_interrupt: false });
          await endBatch(error);
        },
        deny: () => endBatch(`Permission to use ${tool_name} has been denied.`),
      };
    }

    return {
      w,
      launch(how, pid) {
        Object.assign(w.agentEnv, { CLAUDE_PID: String(pid), CLAUDE_PROJECT_DIR: w.project });
        return say('SessionStart', { source: how === 'create' ? 'startup' : 'resume', prompt_id: undefined });
      },
      prompt(prompt, turn) {
        prompt_id = turn;
        return say('UserPromptSubmit', { prompt });
      },
      stop: () => say('Stop'),
      edit: (name, content) =>
        begin('Write', { file_path: w.file(name), content }, () => ({ filePath: w.file(name), content })),
      command: (command) => begin('Bash', { command }, (stdout) => ({ stdout, stderr: '' })),
      async backgroundCommand(command) {
        const input = { command, run_in_background: true };
        const { id, succeed } = await begin('Bash', input, () => ({ stdout: '', backgroundTaskId: 'b1' }));
        const prompt = `<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>${id}</tool-use-id>\n</task-notification>`;
        return { detach: () => succeed(''), exited: () => say('UserPromptSubmit', { prompt }) };
      },
    };
  },
};
