import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readHead } from '../../capture/regular-file';
import { codeOf, Refusal } from '../../model/refusal';
import type { Signal } from '../kit/signal';
import type { SessionFolder } from './session-folder';

/** The limit holds for the database and for its write-ahead log, each by itself. */
const FILE_MIB = 16;
const FILE_BYTES = FILE_MIB * 1024 * 1024;
const UNREADABLE = `session.db is over ${FILE_MIB} MiB, damaged or of a kind that we do not know.`;

/** What `read-todos.mjs` prints. */
type Reading =
  | { kind: 'todos'; todos: { title: string; status: string }[] }
  | { kind: 'no-table' }
  | { kind: 'other-columns' }
  | { kind: 'unreadable' };

/** The model keeps its to-do list with SQL of its own, so the list is read from the table that results. */
export function todosOf(folder: SessionFolder, timeLeft: () => number): Signal[] {
  const path = join(folder.path, 'session.db');
  // A journal means that another statement is writing. That statement's own hook follows.
  if (!existsSync(path) || existsSync(`${path}-journal`)) return [];
  const database = bytesOf(path);
  const log = bytesOf(`${path}-wal`);
  // A database that changed while we read it may not fit the log. Here too, the writing statement's hook follows.
  if (!bytesOf(path).equals(database)) return [];

  const reading = runReader(database, log, timeLeft());
  switch (reading.kind) {
    case 'todos':
      return [{ type: 'todos', todos: reading.todos }];
    case 'no-table':
      return [];
    case 'other-columns':
      throw new Refusal('The to-do list has other columns than we know, so it is not recorded.');
    case 'unreadable':
      throw notRecorded(UNREADABLE);
  }
}

const notRecorded = (reason: string): Refusal => new Refusal(`The to-do list is not recorded: ${reason}`);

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

/** SQLite runs in a process of its own, because it starts asynchronously and has to be stopped when time is up. */
function runReader(database: Buffer, log: Buffer, limitMs: number): Reading {
  const { stdout, status, error } = spawnSync(
    process.execPath,
    [join(__dirname, 'read-todos.mjs'), String(database.length)],
    {
      // The runtime may be an editor, which would otherwise open a window.
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      input: Buffer.concat([database, log]),
      stdio: ['pipe', 'pipe', 'ignore'],
      // To Node, a timeout of 0 means none.
      timeout: Math.max(1, Math.ceil(limitMs)),
      killSignal: 'SIGKILL',
      maxBuffer: 4 * FILE_BYTES,
      windowsHide: true,
    },
  );
  if (codeOf(error) === 'ETIMEDOUT') throw notRecorded("the hook's time budget ran out while reading it.");
  if (codeOf(error) === 'ENOBUFS') throw notRecorded(UNREADABLE);
  if (status !== 0) throw notRecorded('the program that reads it failed. Connect again to restore it.');
  return JSON.parse(stdout.toString()) as Reading;
}
