import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readHead } from '../../capture/regular-file';
import { codeOf, Refusal } from '../../model/refusal';
import type { Signal } from '../kit/signal';
import type { TodoReader } from './read-todos';
import type { SessionFolder } from './session-folder';

/** The limit holds for the database and for its write-ahead log, each by itself. */
const FILE_MIB = 16;
const FILE_BYTES = FILE_MIB * 1024 * 1024;
const UNREADABLE = `session.db is over ${FILE_MIB} MiB, damaged or of a kind that we do not know.`;

/** The model keeps its to-do list with SQL of its own, so the list is read from the table that results. */
export async function todosOf(folder: SessionFolder, timeLeft: () => number): Promise<Signal[]> {
  const path = join(folder.path, 'session.db');
  if (!existsSync(path)) return [];
  // Loading takes a while. It comes first, so that the list is not out of date by the time it is recorded.
  const read = await loadReader();
  // A journal means that another statement is writing. That statement's own hook follows.
  if (existsSync(`${path}-journal`)) return [];
  const database = bytesOf(path);
  const log = bytesOf(`${path}-wal`);
  // A database that changed while we read it may not fit the log. Here too, the writing statement's hook follows.
  if (!bytesOf(path).equals(database)) return [];

  const reading = read(database, log, timeLeft);
  switch (reading.kind) {
    case 'todos':
      return [{ type: 'todos', todos: reading.todos }];
    case 'no-table':
      return [];
    case 'other-columns':
      throw new Refusal('The to-do list has other columns than we know, so it is not recorded.');
    case 'unreadable':
      throw notRecorded(UNREADABLE);
    case 'out-of-time':
      throw notRecorded("the hook's time budget ran out while reading it.");
  }
}

const notRecorded = (reason: string): Refusal => new Refusal(`The to-do list is not recorded: ${reason}`);

async function loadReader(): Promise<TodoReader> {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- A computed path keeps it out of this bundle.
    const { loadTodoReader } = require(join(__dirname, 'read-todos')) as typeof import('./read-todos');
    return await loadTodoReader();
  } catch {
    throw notRecorded('the program that reads it failed. Connect again to restore it.');
  }
}

/** A missing file is empty. SQLite gets only these bytes, so it cannot lock or change Copilot's files. */
function bytesOf(path: string): Buffer {
  try {
    const bytes = readHead(path, FILE_BYTES + 1);
    if (bytes.length <= FILE_BYTES) return bytes;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
  }
  throw notRecorded(UNREADABLE);
}
