import type { Agent } from '../conformance/agent';
import { patchOf } from '../support';
import { codexAt } from './thread';

export const agent: Agent = {
  source: 'urn:openai:codex',
  differences: { hidesProcess: process.platform !== 'linux' },
  play(files) {
    const w = codexAt(files);
    const { common, hook, begin, shell } = w.thread('a');

    /** Codex runs no hook for a declined call or a failed patch. */
    const endsOf = ({ leave, report }, { reportsFailure }) => ({
      async succeed(output) {
        leave({ status: 'completed' });
        await report(output);
      },
      async fail(output) {
        leave({ status: 'failed' });
        if (reportsFailure) await report(output);
      },
      deny: () => leave({ status: 'declined' }),
    });
    const command = async (line) => endsOf(await shell(line), { reportsFailure: true });

    return {
      w,
      launch(how, pid) {
        w.caller.parent = pid;
        return hook('SessionStart', { source: how === 'create' ? 'startup' : 'resume', turn_id: undefined });
      },
      prompt(prompt, turn) {
        common.turn_id = turn;
        return hook('UserPromptSubmit', { prompt });
      },
      stop: () => hook('Stop'),
      async edit(name, text) {
        const input = { command: patchOf(`*** Add File: ${name}`, `+${text}`) };
        return endsOf(await begin('apply_patch', input), { reportsFailure: false });
      },
      command,
      async backgroundCommand(line) {
        const { succeed } = await command(line);
        return { detach() {}, exited: () => succeed('') };
      },
    };
  },
};
