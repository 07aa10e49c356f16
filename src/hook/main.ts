/** The entry point of `<store>/bin/hook.js <agent> [event]`. It prints nothing and always exits 0. */
import { dirname } from 'node:path';
import { storeAt } from '../store/paths';
import { runHook } from './run';
import { readStdin } from './stdin';

const exit = () => process.exit(0);
process.on('uncaughtException', exit);
process.removeAllListeners('warning');

void runHook({
  store: storeAt(dirname(__dirname)),
  args: process.argv.slice(2),
  env: process.env,
  now: () => new Date(),
  readPayload: readStdin,
}).finally(exit);
