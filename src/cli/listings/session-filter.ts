/** The options that narrow `sessions`. A session is listed or left out together with all that it started. */
import { type Command, InvalidArgumentError } from 'commander';
import { agentOf } from '../../changes/wording';
import type { SessionRecord } from '../../model/session';
import { DAY_MS, HOUR_MS } from '../../model/time';
import { localDay } from '../terminal/names';

export interface SessionFilter {
  agent?: string;
  branch?: string;
  since?: number;
  running?: true;
}

/** The top session, and then all that it started. */
export type Lineage = [SessionRecord, ...SessionRecord[]];

const UNITS: Record<string, number> = { m: HOUR_MS / 60, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

export const withSessionFilter = (command: Command): Command =>
  command
    .option('--agent <name>', 'only those of this agent, such as claude or codex', parseAgent)
    .option('--branch <name>', 'only those that last worked on this branch')
    .option(
      '--since <time>',
      'only those active in the last 30m, 6h, 3d or 2w, or since a day such as 2026-03-14',
      parseSince,
    )
    .option('--running', 'only those that are working now');

export const lineagesOf = (sessions: readonly SessionRecord[]): Lineage[] =>
  [...Map.groupBy(sessions, ({ root }) => root).values()] as Lineage[];

export function matches(lineage: Lineage, { agent, branch, since, running }: SessionFilter): boolean {
  return (
    (agent === undefined || lineage.some((each) => comparable(agentOf(each)).includes(agent))) &&
    (branch === undefined || lineage.some((each) => each.branch === branch)) &&
    (since === undefined || lineage.some((each) => Date.parse(each.lastActivity) >= since)) &&
    (running === undefined || lineage.some((each) => each.state === 'running'))
  );
}

/** So that `claude-code`, the name that `connect` takes, finds Claude Code. */
const comparable = (name: string): string => name.toLowerCase().replace(/[\s-]/g, '');

function parseAgent(text: string): string {
  if (comparable(text) === '') throw new InvalidArgumentError('Give a name, such as claude or codex.');
  return comparable(text);
}

function parseSince(text: string): number {
  const [, count, unit = ''] = /^(\d+)([a-z])$/.exec(text) ?? [];
  const length = UNITS[unit];
  if (length !== undefined) return Date.now() - Number(count) * length;
  const midnight = new Date(`${text}T00:00`);
  // `Date` takes the 30th of February for a day in March, so the day is read back.
  if (!Number.isNaN(midnight.getTime()) && localDay(midnight.toISOString()) === text)
    return midnight.getTime();
  throw new InvalidArgumentError('Give an age such as 30m, 6h, 3d or 2w, or a day such as 2026-03-14.');
}
