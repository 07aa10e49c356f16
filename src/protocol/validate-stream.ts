import type { Verdict } from './check-message';
import { checkLineage, MemoryHistory, type LineageOptions } from './event-lineage';
import { locate, type Position } from './locate';
import type { Finding, Problem } from './problem';
import { readMessages, type Chunks } from './read-stream';

export interface ValidatedBatch {
  /** How many messages this batch had, valid or not. */
  messages: number;
  problems: (Problem & Position)[];
}

/** Checks one stream against all eleven rules, and stores nothing. */
export async function* validateStream(
  chunks: Chunks,
  options: LineageOptions = {},
): AsyncGenerator<ValidatedBatch> {
  const history = new MemoryHistory();
  for await (const batch of readMessages(chunks)) {
    const problems = batch.flatMap((message) =>
      judge(message.verdict, history, options).map((problem) => ({
        ...locate(message, problem),
        ...problem,
      })),
    );
    yield { messages: batch.length, problems };
  }
}

function judge(verdict: Verdict, history: MemoryHistory, options: LineageOptions): Finding[] {
  if (verdict.kind !== 'event') return verdict.kind === 'invalid' ? verdict.problems : [];
  const lineage = checkLineage(verdict.event, history, options);
  if (lineage.kind === 'refused')
    return [{ ...lineage.problem, pointer: verdict.pointer + lineage.problem.pointer }];
  if (lineage.known) history.add(verdict.event.source, lineage.known);
  return [];
}
