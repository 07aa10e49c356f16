import { join } from 'node:path';
import { put } from '../../recorder/recording';
import type { Agent } from '../conformance/agent';
import { patchOf } from '../support';
import { playingCopilot } from './story';

export const agent: Agent = {
  source: 'urn:github:copilot-cli',
  differences: { hidesExitCode: true, repeats: 'listed-again' },
  play(files) {
    const w = playingCopilot(files);
    w.agentEnv.COPILOT_PROJECT_DIR = w.project;
    return {
      w,
      launch(how, pid) {
        put(join(w.folder('a'), `inuse.${pid}.lock`), '');
        return w.say('a', 'SessionStart', { source: how === 'create' ? 'new' : 'resume' });
      },
      prompt: (text) => w.prompt('a', text),
      stop: () => w.say('a', 'Stop', { transcript_path: join(w.folder('a'), 'events.jsonl') }),
      async edit(path, text) {
        const { end, fail, deny } = await w.open('a', 'Edit', patchOf(`*** Add File: ${path}`, `+${text}`));
        return { succeed: end, fail, deny };
      },
      async command(command) {
        const { end, deny } = await w.open('a', 'Bash', { command });
        const exit = (code) => (output) => end(`${output}\n<shellId: 0 completed with exit code ${code}>`);
        return { succeed: exit(0), fail: exit(1), deny };
      },
      async backgroundCommand(command) {
        const { end } = await w.open('a', 'Bash', { command, mode: 'async' });
        const notification = {
          hook_event_name: 'Notification',
          sessionId: 'a',
          notification_type: 'shell_completed',
          message: 'Shell command "(shellId: 7)" (shellId: my id) has completed successfully.',
        };
        return {
          detach: () => end('<command started in background with shellId: my id>'),
          exited: () => w.send(notification),
        };
      },
    };
  },
};
