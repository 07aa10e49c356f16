import { Refusal } from '../../refusal';
import type { Adapter } from '../signal';

export const translate: Adapter = () => {
  throw new Refusal('Copilot cannot be recorded yet.');
};
