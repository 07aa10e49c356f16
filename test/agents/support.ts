import { runHook } from '../../src/hook/run';
import { nextMoment, Workplace } from '../capture/workplace';

export const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

/** A workplace in which the test sends one agent's payloads to the hook. */
export function playing(agent: string, files = {}) {
  const w = new Workplace(files);
  /** `payload` is sent as JSON, unless it is bytes already. */
  async function send(payload, { as = agent, args = [], env = {} } = {}) {
    const bytes = payload instanceof Uint8Array ? payload : Buffer.from(JSON.stringify(payload));
    nextMoment();
    await runHook({
      store: w.store,
      args: [as, ...args],
      env: { ...w.hooks.childEnv, ...env },
      now: () => new Date(),
      readPayload: async () => bytes,
    });
    nextMoment();
  }
  return Object.assign(w, { send });
}
