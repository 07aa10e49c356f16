/** Records one request after another, with the same code as a hook that records by itself. */
import { accessSync, constants } from 'node:fs';
import { type MessagePort, workerData } from 'node:worker_threads';
import { MOST_GIT_SETTINGS } from '../../agents/hook-variables';
import { type WatcherLine, watcherOn } from '../../capture/watcher/client';
import type { Store } from '../../store/paths';
import { isAlive } from '../../store/process-mark';
import { Request, type RequestContents } from '../../store/resident/requests';
import { runHook } from '../run';
import type { Job, WorkerMessage } from './pool';

const watcher = workerData ? watcherOn(workerData as WatcherLine) : undefined;

export function serveJobs(store: Store, port: MessagePort): void {
  const tell = (message: WorkerMessage): void => port.postMessage(message);
  port.on('message', (job: Job) => void record(store, job).then(tell));
  tell('started');
}

async function record(store: Store, { name, queuedMs }: Job): Promise<WorkerMessage> {
  const request = Request.named(store, name);
  if (!request?.isOpen) return 'declined';
  const contents = request.read();
  if (!seesAsTheHookDoes(contents)) return 'declined';
  const { agent, caller, env, payload } = contents;
  await runHook({
    store,
    args: [agent],
    env,
    caller,
    now: () => new Date(),
    spentMs: queuedMs,
    watcher,
    isAwaited: () => request.isOpen && isAlive(caller.pid),
    readPayload: () => Promise.resolve(payload),
  });
  return 'recorded';
}

/** The recorder has the rights of the program that started it, and macOS grants each program its own folders. */
function seesAsTheHookDoes({ caller, env }: RequestContents): boolean {
  try {
    accessSync(caller.folder, constants.R_OK);
    return !(Number(env.GIT_CONFIG_COUNT) > MOST_GIT_SETTINGS);
  } catch {
    return false;
  }
}
