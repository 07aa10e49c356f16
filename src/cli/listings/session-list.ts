/** Prints sessions as trees: for a person on a terminal, and otherwise one whole line for each. */
import { sep } from 'node:path';
import { agentOf } from '../../changes/wording';
import type { SessionRecord } from '../../model/session';
import type { Api } from '../../service/api';
import { ageOf } from '../../text/age';
import { counted } from '../../text/quantities';
import { currentFolder } from '../machine';
import { fitted, plain, printStyled, printTable } from '../output';
import { idCell, shownTime, SHORT_ID, shortId, shownPath } from '../terminal/names';
import { columnsOf, padded, widthOf, wrapped } from '../terminal/width';
import type { Lineage } from './session-filter';

const DEEPEST_INDENT = 10;
const AGE_WIDTH = 'just now'.length;
const FILES_WIDTH = '999 files'.length;

interface Entry {
  session: SessionRecord;
  parent: SessionRecord | undefined;
  depth: number;
  files: number;
}

/** Each session directly before those that it started. */
function entriesOf(api: Api, lineage: Lineage): Entry[] {
  const [top, ...rest] = lineage;
  const files = api.fileCounts(top.root);
  const children = Map.groupBy(rest, ({ parent }) => parent);
  const pending: Omit<Entry, 'files'>[] = [{ session: top, parent: undefined, depth: 0 }];
  const entries: Entry[] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { session, depth } = next;
    entries.push({ ...next, files: files.get(session.id) ?? 0 });
    for (const child of (children.get(session.id) ?? []).toReversed())
      pending.push({ session: child, parent: session, depth: depth + 1 });
  }
  return entries;
}

const indentOf = (depth: number): string => '  '.repeat(Math.min(depth, DEEPEST_INDENT));

const kindOf = (session: SessionRecord): string =>
  session.edge === 'task_spawn' ? 'subagent' : agentOf(session);

function remarksOn(session: SessionRecord, idOf: (id: string) => string): string[] {
  const { edge, fork, forkedFrom, legacyParent, mode, epochStart, archived, pinned, parent } = session;
  return [
    edge === 'session_spawn' && 'spawned',
    fork && (forkedFrom ? `fork of ${idOf(forkedFrom)}` : 'fork'),
    legacyParent !== null && `started by ${idOf(legacyParent)}`,
    mode !== 'full' && (epochStart ? `partial since ${shownTime(epochStart)}` : 'began unrecorded'),
    archived && 'archived',
    pinned && parent === null && 'pinned',
  ].filter((remark) => remark !== false);
}

export function printForPipe(api: Api, lineages: readonly Lineage[]): void {
  printTable(
    lineages
      .flatMap((lineage) => entriesOf(api, lineage))
      .map(({ session, depth, files }) => [
        session.id,
        indentOf(depth) + session.title,
        [
          kindOf(session),
          ...remarksOn(session, (id) => id),
          session.state,
          session.branch && `on ${session.branch}`,
          shownTime(session.lastActivity),
          counted(files, 'file'),
          session.cwd && `in ${session.cwd}`,
        ]
          .filter(Boolean)
          .join(' · '),
      ]),
  );
}

export function printTrees(api: Api, lineages: readonly Lineage[]): void {
  const now = new Date();
  for (const lineage of lineages) for (const entry of entriesOf(api, lineage)) printEntry(entry, now);
}

/** One entry for each lineage, which only counts what its top session started. */
export function printFolded(api: Api, lineages: readonly Lineage[]): void {
  const now = new Date();
  for (const lineage of lineages) {
    const [top, ...started] = lineage;
    const subagents = started.filter(({ edge }) => edge === 'task_spawn').length;
    const session: SessionRecord = {
      ...top,
      state: lineage.some(({ state }) => state === 'running') ? 'running' : top.state,
      lastActivity:
        lineage
          .map(({ lastActivity }) => lastActivity)
          .sort()
          .at(-1) ?? top.lastActivity,
    };
    printEntry(
      { session, parent: undefined, depth: 0, files: api.fileCounts(top.id).get(top.id) ?? 0 },
      now,
      [
        subagents > 0 && counted(subagents, 'subagent'),
        started.length > subagents && counted(started.length - subagents, 'spawned session'),
      ],
    );
  }
}

/** A title gets a line to itself, because in 80 columns the facts would leave it no room. */
function printEntry(
  { session, parent, depth, files }: Entry,
  now: Date,
  moreFacts: readonly (string | false)[] = [],
): void {
  const indent = indentOf(depth);
  const margin = ' '.repeat(indent.length + SHORT_ID + 2);
  const title = fitted(session.title, margin.length);
  printStyled([indent, idCell(session.id), '  ', parent ? title : { text: title, style: 'bold' }]);

  const { short } = ageOf(session.lastActivity, now);
  const isRunning = session.state === 'running';
  const age = padded(isRunning ? 'running' : short === 'now' ? 'just now' : `${short} ago`, AGE_WIDTH);
  const count = padded(files === 0 ? 'no files' : counted(files, 'file'), FILES_WIDTH);
  const { branch, cwd } = session;
  // What a session has in common with the one that started it is said only there.
  const inherited = parent ? remarksOn(parent, shortId) : [];
  const facts = [
    kindOf(session),
    branch !== null && branch !== parent?.branch && `on ${branch}`,
    cwd !== null && cwd !== parent?.cwd && `in ${cwd === currentFolder() ? `.${sep}` : shownPath(cwd)}`,
    ...remarksOn(session, shortId).filter((remark) => remark === 'spawned' || !inherited.includes(remark)),
    ...moreFacts,
  ].filter((fact) => fact !== false);

  const lead = `${margin}${age}  ${count}  `;
  const [first = '', ...rest] = linesOfFacts(facts, widthOf(lead), margin.length);
  printStyled([
    margin,
    { text: age, style: isRunning ? 'green' : 'dim' },
    { text: `  ${count}  ${first}`, style: 'dim' },
  ]);
  for (const line of rest) printStyled([margin, { text: line, style: 'dim' }]);
}

/** Breaks between facts where it can. The first line begins at column `start`, and the others at `margin`. */
function linesOfFacts(facts: readonly string[], start: number, margin: number): string[] {
  const columns = columnsOf(process.stdout);
  const lines: string[][] = [[]];
  for (const fact of facts.map(plain)) {
    const line = lines.at(-1) ?? [];
    if (widthOf([...line, fact].join(', ')) <= columns - (lines.length === 1 ? start : margin))
      line.push(fact);
    else lines.push([fact]);
  }
  return lines.flatMap((line) => wrapped(line.join(', '), columns - margin));
}
