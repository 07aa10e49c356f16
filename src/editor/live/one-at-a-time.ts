/**
 * Makes `work` run one time after another. Calls that are made during a run share the next one, so each call is
 * answered by a run that began after it.
 */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let latest: Promise<void> = Promise.resolve();
  let isQueued = false;

  function run(): Promise<void> {
    isQueued = false;
    return work();
  }

  return () => {
    if (!isQueued) latest = latest.then(run, run);
    isQueued = true;
    return latest;
  };
}
