/* eslint-disable @typescript-eslint/no-require-imports -- A hook run evaluates only the adapter it needs. */
import type { Adapter } from './signal';

type AdapterModule = { translate: Adapter };

/** Adapters by the name that the hook is called with. */
export const ADAPTERS: ReadonlyMap<string, () => AdapterModule> = new Map([
  ['claude-code', () => require('./claude-code/adapter') as AdapterModule],
]);
