import type { Agent } from '../conformance/agent';
import { playingVsCode } from './play';

const sendNothing = async () => {};

export const agent: Agent = {
  source: 'urn:microsoft:vscode',
  differences: {
    savesThroughEditor: true,
    reportsOnlySuccess: true,
    hidesExitCode: true,
    hidesProcess: true,
    repeats: 'dropped',
    background: 'end-unreported',
  },
  play(files) {
    const w = playingVsCode(files);
    return {
      w,
      async launch(how) {
        if (how === 'create') await w.say('SessionStart', { source: 'new' });
      },
      prompt: (prompt) => w.say('UserPromptSubmit', { prompt }),
      stop: () => w.say('Stop'),
      async edit(name, code) {
        const { end } = await w.open('insert_edit_into_file', { filePath: w.file(name), code });
        return { succeed: end, fail: sendNothing, deny: sendNothing };
      },
      async command(command) {
        const { end } = await w.open('run_in_terminal', { command });
        return { succeed: end, fail: end, deny: sendNothing };
      },
      backgroundCommand: async (command) => ({
        detach: (await w.open('run_in_terminal', { command, isBackground: true })).end,
      }),
    };
  },
};
