import { existsSync } from 'node:fs';
import { reportsThroughOwnHook, senderOf } from '../agents/senders';
import { messageOf, Refusal } from '../model/refusal';
import { recordReport } from '../recorder/record-report';
import { eventTime } from '../store/clock';
import { logHookFault } from '../store/hook-log';
import type { Store } from '../store/paths';
import { DEFAULT_SETTINGS, readSettings, type Settings } from '../store/settings';

export interface Invocation {
  store: Store;
  /** The first is the name of the agent for which the hook was installed. */
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The wall clock. */
  now: () => Date;
  /** Rejects if the whole payload has not come within the budget. */
  readPayload: (budgetMs: number) => Promise<Buffer>;
}

/** One run of the hook. It never rejects: faults go to the hook's log. */
export async function runHook({ store, args, env, now, readPayload }: Invocation): Promise<void> {
  const [hook = ''] = args;
  let agent = hook;
  const logFault = (error: unknown) => logHookFault(store, now(), agent, error);
  try {
    const settings = settingsOrNothing(store, logFault);
    const budgetMs = (settings ?? DEFAULT_SETTINGS).hookBudgetMs;
    const wallClock = (): number => now().getTime();
    const timeLeft = countdown(budgetMs, wallClock);
    // Read before any other refusal, so that the agent never writes into a closed pipe.
    const bytes = await readPayload(budgetMs);
    const payload = parse(bytes);
    const sender = senderOf(hook, payload, store);
    if (!sender) throw new Refusal('This version of the hook does not know the agent.');
    agent = sender.name;
    if (reportsThroughOwnHook(sender, hook, env) || !existsSync(store.root)) return;
    const storeClock = (): Date => new Date(eventTime(store, wallClock));
    for (const report of await sender.translate(payload, { env, store, timeLeft })) {
      recordReport(report, { store, settings, env, now: storeClock, timeLeft });
    }
  } catch (error) {
    logFault(error);
  }
}

/** A clock that steps back adds nothing to the budget. */
function countdown(budgetMs: number, clock: () => number): () => number {
  let [left, last] = [budgetMs, clock()];
  return () => {
    const now = clock();
    left -= Math.max(0, now - last);
    last = now;
    return left;
  };
}

function settingsOrNothing(store: Store, logFault: (error: unknown) => void): Settings | undefined {
  try {
    return readSettings(store);
  } catch (error) {
    logFault(new Refusal(`No file contents are recorded until the settings are fixed. ${messageOf(error)}`));
    return undefined;
  }
}

function parse(bytes: Buffer): unknown {
  try {
    // Trimming removes byte order marks, of which PowerShell may send two.
    return JSON.parse(bytes.toString().trimStart());
  } catch {
    throw new Refusal(`The payload (${bytes.length} bytes) is not JSON.`);
  }
}
