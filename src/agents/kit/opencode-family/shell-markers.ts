/** How a command's environment names the session that runs it. */
import type { AdapterContext, ShellMarker } from '../define-agent';

/** Each agent has variables of its own, as one may run in another's shell. */
export const markerPrefixOf = (agent: string): string => `AGENT_LINEAGE_${agent.toUpperCase()}`;

export const pluginVariables = (agent: string): string[] =>
  ['SESSION', 'CALL'].map((name) => `${markerPrefixOf(agent)}_${name}`);

/** Our plugin sets these in OpenCode 1 and Kilo: the root session's id, and the running call's. */
export function pluginMarker(agent: string, { env }: AdapterContext): ShellMarker {
  const prefix = markerPrefixOf(agent);
  return { session: env[`${prefix}_SESSION`], call: env[`${prefix}_CALL`] || undefined };
}
