/* eslint-disable @typescript-eslint/no-require-imports -- A hook run evaluates only the adapter it needs. */
import type { Adapter } from './signal';

type AdapterModule = { translate: Adapter };

/** Adapters by the name that the hook is called with. */
export const ADAPTERS: ReadonlyMap<string, () => AdapterModule> = new Map([
  ['claude-code', () => require('./claude-code/adapter') as AdapterModule],
  ['codex', () => require('./codex/adapter') as AdapterModule],
  ['opencode', () => require('./opencode/adapter') as AdapterModule],
  ['copilot', () => require('./copilot/adapter') as AdapterModule],
  ['gemini', () => require('./gemini/adapter') as AdapterModule],
  ['cursor', () => require('./cursor/adapter') as AdapterModule],
]);
