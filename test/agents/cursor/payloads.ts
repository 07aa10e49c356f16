import type { Agent } from '../conformance/agent';
import { playingCursor } from './play';

export const agent: Agent = {
  source: 'urn:anysphere:cursor',
  differences: {
    savesThroughEditor: true,
    hidesProcess: true,
    repeats: 'dropped',
    background: 'unreported',
  },
  play(files) {
    const w = playingCursor(files);
    let generation_id;

    async function begin(tool, input) {
      const { end } = await w.open('a', tool, input, { generation_id });
      return {
        succeed: (output) => end('postToolUse', { tool_output: JSON.stringify({ output }) }),
        fail: (error_message) => end('postToolUseFailure', { failure_type: 'error', error_message }),
        deny: () => end('postToolUseFailure', { failure_type: 'permission_denied' }),
      };
    }
    const command = (command) => begin('Shell', { command, cwd: '' });

    return {
      w,
      async launch(how) {
        if (how === 'create') await w.say('a', 'sessionStart', { generation_id: '' });
      },
      prompt(prompt, turn) {
        generation_id = turn;
        return w.say('a', 'beforeSubmitPrompt', { prompt, generation_id });
      },
      stop: () => w.say('a', 'stop', { status: 'completed', generation_id }),
      edit: (name, content) => begin('Write', { file_path: w.file(name), content }),
      command,
      backgroundCommand: async (line) => ({ detach: (await command(line)).succeed }),
    };
  },
};
