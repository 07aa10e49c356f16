import { Refusal } from '../../refusal';
import type { Connector } from '../setup/connector';

export const opencode: Connector = {
  name: 'opencode',
  title: 'OpenCode',
  source: 'urn:opencode:opencode',
  isInstalled: () => false,
  readRegistration() {
    throw new Refusal('OpenCode cannot be connected yet.');
  },
};
