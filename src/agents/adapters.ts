/* eslint-disable @typescript-eslint/no-require-imports -- A hook run evaluates only the adapter it needs. */
import type { Adapter } from './kit/signal';

type AdapterModule = { translate: Adapter };

/** Adapters by the name of the agent that sent the payload, which is not always the hook's (see `senders.ts`). */
export const ADAPTERS: ReadonlyMap<string, () => AdapterModule> = new Map([
  ['claude-code', () => require('./claude-code/adapter') as AdapterModule],
  ['codex', () => require('./codex/adapter') as AdapterModule],
  ['opencode', () => require('./opencode/adapter') as AdapterModule],
  ['copilot', () => require('./copilot/adapter') as AdapterModule],
  ['gemini', () => require('./gemini/adapter') as AdapterModule],
  ['cursor', () => require('./cursor/adapter') as AdapterModule],
  ['vscode', () => require('./vscode/adapter') as AdapterModule],
]);
