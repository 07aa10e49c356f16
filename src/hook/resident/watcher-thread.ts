/** Starts the thread that watches checkouts. It is not the main thread, which a flood of events must not hold up. */
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { openLine } from '../../capture/watcher/client';

/** Returns what gives each new worker its line to the watcher. Only Linux keeps the events of all folders in order. */
export function watcherLines(bundle: string, onFault: (error: unknown) => void): () => WorkerOptions {
  if (process.platform !== 'linux') return () => ({});
  // Reading folders makes much garbage, for which V8 would otherwise keep tens of megabytes.
  const resourceLimits = { maxYoungGenerationSizeMb: 2 };
  const thread = new Worker(bundle, { workerData: 'watcher', resourceLimits }).on('error', onFault);
  return () => {
    const line = openLine(thread);
    return { workerData: line, transferList: [line.port] };
  };
}
