/** The entry point of `<store>/bin/receiver.js`, which `connect ahp` registers. It always exits 0. */
import { dirname } from 'node:path';
import { logHookFault } from '../store/hook-log';
import { storeAt } from '../store/paths';
import { serveStdio } from './stdio';

const store = storeAt(dirname(__dirname));

process.on('uncaughtException', (error) => {
  logHookFault(store, new Date(), 'ahp', error);
  process.exit(0);
});

void serveStdio(store, process.stdin, process.stdout);
