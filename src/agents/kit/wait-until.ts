const POLL_MS = 5;

/** For what an agent writes a moment after it has started the hook. Gives up silently after `limitMs`. */
export async function waitUntil(isThere: () => boolean, limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (!isThere() && performance.now() < deadline)
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
