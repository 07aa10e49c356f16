import { readHookFaults } from '../../store/hook-log';
import type { Host } from '../host';
import { logFailure } from '../notify';
import { dotted } from '../plain-text';

/** Returns a function that copies to the log those faults of the hook that this window has not logged yet. */
export function followHookFaults({ store, log }: Host): () => void {
  let logged = new Set<string>();
  return () => {
    try {
      const faults = readHookFaults(store).map(
        ({ time, agent, message }) => `Hook fault (${dotted(agent, time)}): ${message}`,
      );
      for (const fault of faults) if (!logged.has(fault)) log.warn(fault);
      logged = new Set(faults);
    } catch (error) {
      logFailure(log, error);
    }
  };
}
