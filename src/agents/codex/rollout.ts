/**
 * Codex's own record of a thread, for what its hooks leave out. The file is internal, is missing with
 * `--ephemeral`, and moves when the thread is archived, so recording goes on without it.
 */
import { join } from 'node:path';
import { readIfPresent } from '../kit/agent-files';
import { findLast, headRows } from '../kit/json-rows';
import { type Fields, fieldsOf, textOf } from '../kit/payload';

/** The first row also holds the model's instructions. */
const HEADER_BYTES = 512 * 1024;
const TAIL_BYTES = 4 * 1024 * 1024;

export class Rollout {
  private first?: Fields;
  private last?: Buffer;

  constructor(private readonly path: string) {}

  /** A child that inherits history repeats its parent's header further down, so only the first row counts. */
  get header(): Fields {
    return (this.first ??= fieldsOf(headRows(this.path, HEADER_BYTES, 1)[0]?.payload));
  }

  /** The thread's own folder, which a resume may change. */
  get folder(): string | undefined {
    return this.latest('"turn_context"', ({ cwd }) => textOf(cwd)) ?? textOf(this.header.cwd);
  }

  /** Whether the rollout tells how calls ended. Older releases wrote no such rows. */
  get hasItems(): boolean {
    return this.tail.includes('"item_completed"');
  }

  /** The root's turn that a subagent's turn works for. */
  rootTurnOf(turn: string): string | undefined {
    return this.latest('"root_turn_id"', (row) =>
      row.turn_id === turn ? textOf(row.root_turn_id) : undefined,
    );
  }

  /** The rollout's record of how a call ended, which Codex calls an item. */
  itemOf(call: string): Fields | undefined {
    return this.latest(JSON.stringify(call), ({ type, item }) =>
      type === 'item_completed' && fieldsOf(item).id === call ? fieldsOf(item) : undefined,
    );
  }

  /** Whether the tail has every row from `time` up to a later tool result. Only then does a missing item prove anything. */
  isCompleteSince(time: string): boolean {
    const isInView = this.tail.length < TAIL_BYTES || this.hasRow('"timestamp"', (written) => written < time);
    return isInView && this.hasItems && this.hasRow('_call_output"', (written) => written > time);
  }

  /** The name that the user gave the thread. The rollout lies in `sessions/<year>/<month>/<day>`. */
  nameOf(thread: string): string | undefined {
    const index = readIfPresent(join(this.path, '../../../../..', 'session_index.jsonl'), TAIL_BYTES);
    return findLast(index, thread, (row) => (row.id === thread ? textOf(row.thread_name) : undefined))?.value;
  }

  private get tail(): Buffer {
    return (this.last ??= readIfPresent(this.path, TAIL_BYTES));
  }

  private latest<T>(marker: string, pick: (payload: Fields) => T | undefined): T | undefined {
    return findLast(this.tail, marker, (row) => pick(fieldsOf(row.payload)))?.value;
  }

  private hasRow(marker: string, isWanted: (written: string) => boolean): boolean {
    const pick = ({ timestamp }: Fields) =>
      (typeof timestamp === 'string' && isWanted(timestamp)) || undefined;
    return findLast(this.tail, marker, pick) !== undefined;
  }
}
