/** What has to be known of a whole transcript before its first row can be judged. */
import { type Fields, fieldsOf, textOf } from '../../agents/kit/payload';
import type { SessionExtension } from '../../protocol/extensions';
import type { Transcript } from './locate';
import { isMessage, readRows, timeOf } from './rows';

export interface Outline {
  facts: SessionExtension;
  /** A fork's file starts with copies of its origin's rows, up to this line. */
  copiedLines: number;
  /** When its own first and last messages were written, and where the first. Missing if it has none. */
  own?: { first: number; last: number; cwd?: string; version?: string };
}

export async function outlineOf(transcript: Transcript): Promise<Outline> {
  let [named, generated, forkedFrom]: (string | undefined)[] = [];
  let copiedLines = 0;
  let hasReplied = false;
  let own: Outline['own'];
  for await (const entry of readRows(transcript)) {
    if (entry.kind !== 'row') continue;
    const { row, line } = entry;
    if (row.type === 'custom-title') named = textOf(row.customTitle);
    if (row.type === 'ai-title') generated = textOf(row.aiTitle);
    const time = timeOf(row.timestamp);
    if (own && time !== undefined) own.last = Math.max(own.last, time);
    if (!isMessage(row)) continue;

    const origin = originOf(row, transcript.session);
    if (origin !== undefined || (forkedFrom !== undefined && !hasReplied && isCopiedPrompt(row))) {
      // A fork of a fork holds rows of every ancestor. The last copied row names the direct origin.
      [forkedFrom, copiedLines, hasReplied, own] = [origin ?? forkedFrom, line, false, undefined];
    } else if (time !== undefined) {
      own ??= { first: time, last: time, cwd: textOf(row.cwd), version: textOf(row.version) };
      hasReplied ||= row.type === 'assistant' && fieldsOf(row.message).model !== '<synthetic>';
    }
  }
  return { facts: { title: named ?? generated, forkedFrom }, copiedLines, own };
}

function originOf(row: Fields, session: string): string | undefined {
  return [fieldsOf(row.forkedFrom).sessionId, row.requestSessionId, row.sessionId]
    .map(textOf)
    .find((id) => id !== undefined && id !== session);
}

/** The origin's last prompt may have had no answer to carry a mark. Copying rewrites only one of its two ids. */
const isCopiedPrompt = (row: Fields): boolean =>
  row.turnPromptId !== undefined && row.turnPromptId !== row.promptId;
