import type { ConnectionWithoutAdapter } from '../kit/define-agent';

export const agent: ConnectionWithoutAdapter = {
  name: 'ahp',
  title: 'Agent Hooks Protocol',
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
};
