export interface Debounced {
  request(): void;
  dispose(): void;
}

/** Runs once requests have paused for `quietMs`, or `maxWaitMs` after the first if they never pause. */
export function debounce(run: () => void, quietMs: number, maxWaitMs: number): Debounced {
  let quiet: NodeJS.Timeout | undefined;
  let deadline: NodeJS.Timeout | undefined;

  function cancel(): void {
    clearTimeout(quiet);
    clearTimeout(deadline);
    deadline = undefined;
  }

  function fire(): void {
    cancel();
    run();
  }

  return {
    request() {
      clearTimeout(quiet);
      quiet = setTimeout(fire, quietMs);
      deadline ??= setTimeout(fire, maxWaitMs);
    },
    dispose: cancel,
  };
}
