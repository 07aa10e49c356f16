import type { Host } from '../host';
import { logFailure } from '../notify';

/** Returns a function that reads a value again and shows it, unless a newer read has begun meanwhile. */
export function follow<Value>(
  host: Host,
  read: () => Promise<Value>,
  show: (value: Value) => void,
): () => void {
  let latest = 0;
  return () => {
    const reading = ++latest;
    read()
      .then((value) => reading === latest && show(value))
      .catch((error: unknown) => logFailure(host.log, error));
  };
}
