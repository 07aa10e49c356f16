import { opencodeDriver } from './support/opencode';
import { sharedScenario } from './support/shared-scenario';
describe('OpenCode', () => {
  sharedScenario(opencodeDriver);
});
