import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { nextMoment, Workplace } from '../capture/workplace';

export const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

/** A workplace in which the test sends one agent's payloads to the hook. */
export function playing(agent: string, files = {}) {
  const w = new Workplace(files);
  /** The variables that the agent gives all its hooks. */
  const agentEnv = {};
  /** The process that starts the hook, and the folder in which it does. */
  const { caller } = w.hooks;
  /** How often each payload reaches the hook, a way to bring the latest one again, and a way to spoil each. */
  const delivery = { times: 1, repeatLatest: async () => {}, alter: (payload) => payload };

  /** `payload` is sent as JSON, unless it is bytes already. */
  async function send(payload, { as = agent, args = [], env = {} } = {}) {
    const bytes =
      payload instanceof Uint8Array ? payload : Buffer.from(JSON.stringify(delivery.alter(payload)));
    async function deliver() {
      nextMoment();
      await w.hooks.run([as, ...args], { ...w.hooks.childEnv, ...agentEnv, ...env }, bytes);
      nextMoment();
    }
    delivery.repeatLatest = deliver;
    for (let run = 0; run < delivery.times; run++) await deliver();
  }
  return Object.assign(w, { send, agentEnv, caller, delivery });
}

/** Runs `act` beside a real process of that name, which is gone when this returns. */
export async function withProcess<Result>(name: string, act: (pid: number) => Promise<Result>) {
  const script = 'console.log("ready"); process.stdin.resume()';
  const child = spawn(process.execPath, [`--title=${name}`, '-e', script], { env: {} });
  const exited = once(child, 'exit');
  try {
    await once(child.stdout, 'data');
    return await act(child.pid);
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}
