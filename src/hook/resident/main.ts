/** The entry point of `<store>/bin/resident.js`: the resident recorder's main thread, and each of its workers. */

/* eslint-disable @typescript-eslint/no-require-imports -- A thread holds only its own half in memory. */
import { dirname } from 'node:path';
import { isMainThread, parentPort, workerData } from 'node:worker_threads';
import { storeAt } from '../../store/paths';

const store = storeAt(dirname(__dirname));

if (isMainThread) (require('./recorder') as typeof import('./recorder')).runRecorder(store, __filename);
else if (parentPort && workerData === 'watcher')
  (require('../../capture/watcher/thread') as typeof import('../../capture/watcher/thread')).serveWatcher(
    store,
    parentPort,
  );
else if (parentPort) (require('./worker') as typeof import('./worker')).serveJobs(store, parentPort);
