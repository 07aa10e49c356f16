/** The entry point of the thread that does all ledger work. */
import { parentPort, workerData } from 'node:worker_threads';
import { openService } from '../service/service';
import type { Store } from '../store/paths';
import { serve } from './thread/serve';

if (parentPort) serve(parentPort, () => openService(workerData as Store));
