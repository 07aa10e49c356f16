import { Refusal } from '../../refusal';
import type { Connector } from '../setup/connector';

export const copilot: Connector = {
  name: 'copilot',
  title: 'Copilot',
  source: 'urn:github:copilot-cli',
  isInstalled: () => false,
  readRegistration() {
    throw new Refusal('Copilot cannot be connected yet.');
  },
};
