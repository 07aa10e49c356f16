/** A commit's authors as an Agent Trace record. It is meant to be shared, so it has no prompt, title or local path. */
import { hash } from 'node:crypto';
import { version } from '../../../package.json';
import { agentTitle } from '../../agents/connectors';
import type { DatedCommit } from '../../capture/checkouts/commit-log';
import { appendTo } from '../../model/maps';
import { formatTime } from '../../model/time';
import type { Look } from '../fate/look';
import { type Edit, namedReceipt } from '../lines/strands';
import type { AuthoredFile } from './commit-authors';

const AGENT_TRACE_VERSION = '0.1.0';

interface Range {
  start_line: number;
  end_line: number;
}

interface Conversation {
  url: string;
  contributor: { type: 'ai' | 'unknown' };
  ranges: Range[];
  related?: { type: 'root' | 'candidate'; url: string }[];
}

export interface TraceRecord {
  version: string;
  id: string;
  timestamp: string;
  vcs: { type: 'git'; revision: string };
  tool: { name: string; version: string };
  files: { path: string; conversations: Conversation[] }[];
  /** The agent of each root, by its URL. Only agents that we know by name are listed. */
  metadata: { 'agent-lineage': { agents: Record<string, string> } };
}

const urlOf = (session: string): string => `urn:agent-lineage:session:${session}`;

const rootOf = (look: Look, author: Edit): number => look.rootOf(namedReceipt(author)) ?? author.root;

export function traceRecord(look: Look, commit: DatedCommit, authored: readonly AuthoredFile[]): TraceRecord {
  const files = authored.map(({ name, lines }) => {
    // Changes that are described alike, such as those of one session, make one conversation.
    const numbers = new Map<string, number[]>();
    for (const { number, author } of lines) appendTo(numbers, JSON.stringify(describe(look, author)), number);
    const conversations = [...numbers].map(([described, its]) => ({
      ...(JSON.parse(described) as Omit<Conversation, 'ranges'>),
      ranges: rangesOf(its),
    }));
    return { path: name, conversations };
  });
  const roots = new Set(authored.flatMap(({ lines }) => lines.map(({ author }) => rootOf(look, author))));
  // A producer's own name for itself may hold a path or a host.
  const agents = [...roots].flatMap((root): [string, string][] => {
    const { id, source } = look.recordOf(root);
    const agent = agentTitle(source);
    return agent === undefined ? [] : [[urlOf(id), agent]];
  });
  return {
    version: AGENT_TRACE_VERSION,
    id: uuidOf(JSON.stringify([commit.id, files])),
    timestamp: formatTime(commit.time),
    vcs: { type: 'git', revision: commit.id },
    tool: { name: 'agent-lineage', version },
    files,
    metadata: { 'agent-lineage': { agents: Object.fromEntries(agents) } },
  };
}

function describe(look: Look, author: Edit): Omit<Conversation, 'ranges'> {
  const { origin, attribution, rivals } = namedReceipt(author);
  const rootId = look.recordOf(rootOf(look, author)).id;
  const candidates = attribution === 'shared' ? rivals.map((rival) => rival.origin?.id) : [];
  const related = [
    ...(origin && origin.id !== rootId ? [{ type: 'root' as const, url: urlOf(rootId) }] : []),
    ...candidates.flatMap((id) => (id === undefined ? [] : { type: 'candidate' as const, url: urlOf(id) })),
  ];
  // A rival without a session may be a person.
  const mayBeHuman = attribution === 'shared' && (candidates.length === 0 || candidates.includes(undefined));
  return {
    url: urlOf(origin?.id ?? rootId),
    contributor: { type: mayBeHuman ? 'unknown' : 'ai' },
    ...(related.length > 0 && { related }),
  };
}

function rangesOf(ascending: readonly number[]): Range[] {
  const ranges: Range[] = [];
  for (const number of ascending) {
    const last = ranges.at(-1);
    if (last?.end_line === number - 1) last.end_line = number;
    else ranges.push({ start_line: number, end_line: number });
  }
  return ranges;
}

/** A UUID of version 8, which is free in form. The same answer gets the same one, so a record can be attached twice. */
const uuidOf = (text: string): string =>
  hash('sha256', text).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
