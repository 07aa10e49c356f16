import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTail } from '../../capture/regular-file';
import { Refusal } from '../../model/refusal';
import type { Signal } from '../kit/signal';
import type { SessionFolder } from './session-folder';
import { readTable } from './sqlite-table';

const DATABASE_MIB = 16;
const COLUMNS = /\(\s*id [^,]*,\s*title [^,]*,\s*description [^,]*,\s*status /;

/** The model keeps its to-do list with SQL of its own, so the list is read from the table that results. */
export function todosOf(folder: SessionFolder): Signal[] {
  const path = join(folder.path, 'session.db');
  // Another statement is writing. Its own hook follows.
  if (!existsSync(path) || existsSync(`${path}-journal`)) return [];
  const table = read(path);
  if (!table) return [];
  if (!COLUMNS.test(table.definition))
    throw new Refusal('The to-do list has other columns than we know, so it is not recorded.');
  const todos = table.rows.map(([, title, , status]) => ({
    title: title ?? '',
    status: status ?? 'pending',
  }));
  return [{ type: 'todos', todos }];
}

function read(path: string): ReturnType<typeof readTable> {
  try {
    // The tail of a larger file has no header.
    return readTable(readTail(path, DATABASE_MIB * 1024 * 1024), 'todos');
  } catch {
    throw new Refusal(
      `The to-do list is not recorded: session.db is over ${DATABASE_MIB} MiB, damaged or of a kind that we do not know.`,
    );
  }
}
