/** OpenCode has no hooks, so we install a plugin that starts ours. It serves versions 1 and 2. */
import { defineAgent } from '../kit/define-agent';
import { type EventRow, translate } from '../kit/opencode-family/adapter';
import { pluginMarker, pluginVariables } from '../kit/opencode-family/shell-markers';
import { EVENTS, WATCHED_TOOLS } from '../kit/opencode-family/tables';
import { version2Marker } from './adapter';

const names = { name: 'opencode', title: 'OpenCode' };

export const agent = defineAgent<EventRow>({
  ...names,
  source: 'urn:opencode:opencode',
  variables: [...pluginVariables(names.name), 'OPENCODE_SESSION_ID'],
  // The unwatched tools are listed in connect.ts, as the plugin does not start the hook for them.
  tools: { unwatched: [], watched: WATCHED_TOOLS },
  events: EVENTS,
  translate: (input) => translate(input, names),
  shellMarkers: (context) => [pluginMarker(names.name, context), version2Marker(context)],
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
