import { Refusal } from '../../refusal';
import type { Connector } from '../setup/connector';

export const codex: Connector = {
  name: 'codex',
  title: 'Codex',
  source: 'urn:openai:codex',
  isInstalled: () => false,
  readRegistration() {
    throw new Refusal('Codex cannot be connected yet.');
  },
};
