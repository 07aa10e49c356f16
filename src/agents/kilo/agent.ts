/** Kilo's CLI is built on OpenCode 1, and loads the same plugin. */
import { defineAgent } from '../kit/define-agent';
import { type EventRow, translate } from '../kit/opencode-family/adapter';
import { pluginMarker, pluginVariables } from '../kit/opencode-family/shell-markers';
import { EVENTS, WATCHED_TOOLS } from '../kit/opencode-family/tables';
import { KILO_TOOLS } from './adapter';

const names = { name: 'kilo', title: 'Kilo Code' };

export const agent = defineAgent<EventRow>({
  ...names,
  source: 'urn:kilocode:kilo',
  variables: pluginVariables(names.name),
  // The unwatched tools are listed in connect.ts, as the plugin does not start the hook for them.
  tools: { unwatched: [], watched: { ...WATCHED_TOOLS, ...KILO_TOOLS } },
  events: EVENTS,
  translate: (input) => translate(input, names),
  // Kilo's own variables name no session, and it sets OPENCODE=1 as OpenCode does.
  shellMarkers: (context) => [pluginMarker(names.name, context)],
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
