import { Refusal } from '../../refusal';
import type { Adapter } from '../signal';

export const translate: Adapter = () => {
  throw new Refusal('Gemini CLI cannot be recorded yet.');
};
