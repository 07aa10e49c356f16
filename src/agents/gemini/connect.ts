import { Refusal } from '../../refusal';
import type { Connector } from '../setup/connector';

export const gemini: Connector = {
  name: 'gemini',
  title: 'Gemini CLI',
  source: 'urn:google:gemini-cli',
  isInstalled: () => false,
  readRegistration() {
    throw new Refusal('Gemini CLI cannot be connected yet.');
  },
};
