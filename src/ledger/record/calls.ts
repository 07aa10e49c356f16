import { absolutePath } from '../../model/paths';
import { parseTime } from '../../model/time';
import type { EventOf, JsonObject } from '../../protocol/events';
import type { CapturedCall } from '../../protocol/extensions';
import { COMMAND_ARGUMENTS, DETAIL_ARGUMENTS } from '../../protocol/kept-arguments';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import { recordCheckouts } from './checkouts';
import { reattributeDuring } from './observations';
import type { Occurrence } from './occurrence';
import { shortened } from './turns';

const STILL_RUNNING = Number.MAX_SAFE_INTEGER;

/** Events arrive in any order, so whichever first names a call creates its row. */
export function findOrCreateCall(ledger: Ledger, session: number, nativeId: string, time: number): number {
  return ledger.oncePerWrite(
    `call ${session} ${nativeId}`,
    () =>
      ledger.column<number>(
        'SELECT id FROM calls WHERE session_id = ? AND native_id = ?',
        session,
        nativeId,
      )[0] ??
      ledger.insert(
        'INSERT INTO calls (session_id, native_id, started_at) VALUES (?, ?, ?)',
        session,
        nativeId,
        time,
      ),
  );
}

function firstText(input: JsonObject, names: string[]): string | null {
  const text = names.map((name) => input[name]).find((value) => typeof value === 'string');
  return text ? shortened(text) : null;
}

/** Only two of a call's arguments are kept: its command, and a detail such as the path or a subagent's prompt. */
export function recordCall(
  ledger: Ledger,
  event: EventOf<'tool.before' | 'tool.after'>,
  at: Occurrence,
): void {
  if (at.call === null || at.session === null) return;
  const { input, name } = event.tool;
  const values = {
    id: at.call,
    turn: at.turn,
    tool: name,
    command: firstText(input, COMMAND_ARGUMENTS),
    detail: firstText(input, DETAIL_ARGUMENTS),
    time: at.time,
    outcome: event.type === 'tool.after' ? event.outcome : null,
    imported: Number(at.imported),
  };
  ledger.run(
    `UPDATE calls SET command = coalesce(command, @command), detail = coalesce(detail, @detail)
     WHERE id = @id AND NOT erased AND ((command IS NULL AND @command NOTNULL) OR (detail IS NULL AND @detail NOTNULL))`,
    values,
  );
  if (at.repeat) return;
  // The end of a background command is a second tool.after, and may arrive before the first.
  const closes = event.type === 'tool.after' && at.capture.call?.background !== 'stopped';
  ledger.run(
    `UPDATE calls SET tool = @tool, turn_id = coalesce(turn_id, @turn), started_at = min(started_at, @time),
       imported = @imported, ended_at = coalesce(ended_at, iif(@closes, @time, NULL)),
       outcome = coalesce(outcome, iif(@closes, @outcome, NULL))
     WHERE id = @id`,
    { ...values, closes: Number(closes) },
  );
  if (at.capture.call) recordCapturedCall(ledger, at.call, at.session, at.capture.call, at.time);
}

const foldersAsJson = (folders: string[]): string =>
  JSON.stringify(folders.map((folder) => absolutePath(folder, null)));

function recordCapturedCall(
  ledger: Ledger,
  id: number,
  session: number,
  captured: CapturedCall,
  time: number,
): void {
  const { folders, worktrees, words, gap, background, until, throughEditor, message } = captured;
  if (captured.checkouts) recordCheckouts(ledger, { session, call: id, time }, captured.checkouts);
  const end = until === undefined ? (background ? time : null) : parseTime(until);
  const call = ledger.get<{ started_at: number; watches: number }>(
    `UPDATE calls SET folders = coalesce(folders, @folders), gap = coalesce(gap, @gap),
       worktrees = coalesce(worktrees, @worktrees), words = coalesce(words, @words),
       message_key = coalesce(message_key, @message),
       through_editor = max(through_editor, @throughEditor),
       background_until = coalesce(min(background_until, @until), background_until, @until)
     WHERE id = @id RETURNING started_at, folders NOTNULL AS watches`,
    {
      id,
      folders: folders ? foldersAsJson(folders) : null,
      worktrees: worktrees ? foldersAsJson(worktrees) : null,
      words: words ? JSON.stringify(words) : null,
      gap: gap ?? null,
      message: message ?? null,
      throughEditor: Number(throughEditor ?? false),
      until: background === 'started' ? STILL_RUNNING : end,
    },
  );
  if (gap !== undefined || background || message) touchRoot(ledger, session);
  // The call may have counted as open without end so far, so every change since its start is attributed again.
  if (call?.watches || throughEditor) reattributeDuring(ledger, call?.started_at ?? time);
}
