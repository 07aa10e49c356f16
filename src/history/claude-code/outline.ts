/** What has to be known of a whole transcript before its first row can be judged. */
import { givenName } from '../../agents/claude-code/title';
import { type Fields, fieldsOf, textOf } from '../../agents/kit/payload';
import type { SessionExtension } from '../../protocol/extensions';
import type { Transcript } from './locate';
import { isMessage, readRows, timeOf } from './rows';

export interface Outline {
  facts: SessionExtension;
  /** A fork's file starts with copies of the rows of the session that it was forked from, up to this line. */
  copiedLines: number;
  /** Describes the messages that are not copies: the first and last times, and the first one's folder and version. */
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
    if (row.type === 'custom-title') named = givenName(row.customTitle) ?? named;
    if (row.type === 'ai-title') generated = textOf(row.aiTitle);
    const time = timeOf(row.timestamp);
    if (own && time !== undefined) own.last = Math.max(own.last, time);
    if (!isMessage(row)) continue;

    const ancestor = copiedFrom(row, transcript.session);
    if (ancestor !== undefined || (forkedFrom !== undefined && !hasReplied && isCopiedPrompt(row))) {
      // A fork of a fork holds rows of every ancestor. The last copied row names the nearest one.
      [forkedFrom, copiedLines, hasReplied, own] = [ancestor ?? forkedFrom, line, false, undefined];
    } else if (time !== undefined) {
      own ??= { first: time, last: time, cwd: textOf(row.cwd), version: textOf(row.version) };
      hasReplied ||= row.type === 'assistant' && fieldsOf(row.message).model !== '<synthetic>';
    }
  }
  return { facts: { title: named ?? generated, forkedFrom }, copiedLines, own };
}

function copiedFrom(row: Fields, session: string): string | undefined {
  return [fieldsOf(row.forkedFrom).sessionId, row.requestSessionId, row.sessionId]
    .map(textOf)
    .find((id) => id !== undefined && id !== session);
}

/** A copied prompt with no answer does not name its session. But a fork rewrites only one of the prompt's two ids. */
const isCopiedPrompt = (row: Fields): boolean =>
  row.turnPromptId !== undefined && row.turnPromptId !== row.promptId;
