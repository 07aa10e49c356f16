import type { Store } from '../store/paths';
import type { ShellMarker } from './kit/define-agent';
import { allAgents } from './registry';

export interface SourcedShellMarker extends ShellMarker {
  source: string;
}

/** The sessions, of any agent, in whose shell a process with this environment may be running. */
export function shellMarkersIn(env: NodeJS.ProcessEnv, store: Store): SourcedShellMarker[] {
  return allAgents().flatMap(
    ({ source, shellMarkers }) =>
      shellMarkers?.({ source, env, store }).map((marker) => ({ ...marker, source })) ?? [],
  );
}
