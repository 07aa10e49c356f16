import { Refusal } from '../../refusal';
import type { Connector } from '../setup/connector';

export const cursor: Connector = {
  name: 'cursor',
  title: 'Cursor',
  source: 'urn:anysphere:cursor',
  isInstalled: () => false,
  readRegistration() {
    throw new Refusal('Cursor cannot be connected yet.');
  },
};
