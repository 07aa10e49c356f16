import { Refusal } from '../../refusal';
import type { Adapter } from '../signal';

export const translate: Adapter = () => {
  throw new Refusal('OpenCode cannot be recorded yet.');
};
