/** Records one request after another, with the same code as a hook that records by itself. */
import { accessSync, constants } from 'node:fs';
import { type MessagePort, workerData } from 'node:worker_threads';
import { MOST_GIT_SETTINGS } from '../../agents/hook-variables';
import { type WatcherLine, watcherOn } from '../../capture/watcher/client';
import { neverMakeAgain, type Store } from '../../store/paths';
import { Request, type RequestContents } from '../../store/resident/requests';
import { runHook } from '../run';
import type { Job, WorkerMessage } from './pool';

const watcher = workerData ? watcherOn(workerData as WatcherLine) : undefined;

export function serveJobs(store: Store, port: MessagePort): void {
  neverMakeAgain(store);
  const tell = (message: WorkerMessage): void => port.postMessage(message);
  port.on('message', (job: Job) => void record(store, job).then(tell));
  tell('started');
}

async function record(store: Store, { name, queuedMs }: Job): Promise<WorkerMessage> {
  const request = Request.named(store, name);
  const contents = request && contentsToRecord(request);
  if (!contents) return 'declined';
  const { agent, caller, env, payload } = contents;
  await runHook({
    store,
    args: [agent],
    env,
    caller,
    now: () => new Date(),
    spentMs: queuedMs,
    watcher,
    isAwaited: () => request.isOpen && request.hasCaller,
    readPayload: () => Promise.resolve(payload),
  });
  return 'recorded';
}

/** Undefined if the request is gone, or if the recorder would not see what its hook sees. */
function contentsToRecord(request: Request): RequestContents | undefined {
  try {
    const contents = request.read();
    // The recorder has the rights of the program that started it, and macOS grants each program its own folders.
    accessSync(contents.caller.folder, constants.R_OK);
    return Number(contents.env.GIT_CONFIG_COUNT) > MOST_GIT_SETTINGS ? undefined : contents;
  } catch {
    return undefined;
  }
}
