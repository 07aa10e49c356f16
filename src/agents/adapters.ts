import type { Adapter } from './signal';

/** Adapters by the name that the hook is called with. A hook run evaluates only the one it needs. */
export const ADAPTERS: ReadonlyMap<string, () => Promise<Adapter>> = new Map([
  ['claude-code', async () => (await import('./claude-code/adapter')).translate],
]);
