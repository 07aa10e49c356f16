/** Finds transcripts in Claude Code's configuration folder. */
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readSubagentLink } from '../../agents/claude-code/transcript';
import { textOf } from '../../agents/kit/payload';
import type { Machine } from '../../agents/setup/connector';
import { codeOf, messageOf, Refusal } from '../../model/refusal';
import { readRows, type TranscriptFile } from './rows';

const EXTENSION = '.jsonl';
/** Claude Code cuts a project's folder name to this length, and then adds a hash. */
const NAME_LENGTH = 200;

export interface SubagentTranscript extends TranscriptFile {
  id: string;
  title?: string;
  spawnCall?: string;
  /** Missing for a subagent that the session itself started. */
  parentAgent?: string;
}

/** A session's files as they were at one moment. */
export interface Transcript extends TranscriptFile {
  session: string;
  /** The folder of the copies that Claude Code keeps for /rewind. */
  backups: string;
  subagents: SubagentTranscript[];
}

export const projectsFolder = ({ env, home }: Pick<Machine, 'env' | 'home'>): string =>
  resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects');

/** The transcripts of the sessions that began in one of `folders` or under it, newest first. */
export async function findTranscripts(
  projects: string,
  folders: readonly string[],
  isInWorkspace: (cwd: string) => boolean,
): Promise<TranscriptFile[]> {
  const names = folders.map(projectName);
  const found: (TranscriptFile & { modified: number })[] = [];
  for (const project of entriesOf(projects)) {
    for (const file of transcriptsIn(join(projects, project))) {
      // Many paths give the same folder name, so the name is used only if the transcript is too damaged to give its path.
      const cwd = await firstFolder(file);
      if (cwd === undefined ? names.includes(projectName(project)) : isInWorkspace(cwd)) found.push(file);
    }
  }
  return found.sort((a, b) => b.modified - a.modified).map(({ path, size }) => ({ path, size }));
}

export function measureTranscript(path: string): Transcript {
  const stats = statSync(path, { throwIfNoEntry: false });
  const session = basename(path, EXTENSION);
  return {
    path,
    // The file may be gone: Claude Code removes old transcripts whenever it starts.
    size: stats?.isFile() ? stats.size : 0,
    session,
    backups: resolve(path, '../../../file-history', session),
    subagents: transcriptsIn(join(dirname(path), session, 'subagents')).flatMap((file) =>
      subagentOf(file, path),
    ),
  };
}

function subagentOf({ path, size }: TranscriptFile, transcript: string): SubagentTranscript[] {
  const [, id] = /^agent-(.+)$/.exec(basename(path, EXTENSION)) ?? [];
  if (id === undefined) return [];
  const link = readSubagentLink(transcript, { id });
  return [{ path, size, id, title: link?.title, spawnCall: link?.call, parentAgent: link?.parentAgent }];
}

const projectName = (folder: string): string =>
  folder
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, NAME_LENGTH)
    .toLowerCase();

async function firstFolder(file: TranscriptFile): Promise<string | undefined> {
  for await (const entry of readRows(file)) {
    const cwd = entry.kind === 'row' ? textOf(entry.row.cwd) : undefined;
    if (cwd !== undefined) return cwd;
  }
  return undefined;
}

function transcriptsIn(folder: string): (TranscriptFile & { modified: number })[] {
  return entriesOf(folder)
    .filter((name) => name.endsWith(EXTENSION))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? [{ path, size: stats.size, modified: stats.mtimeMs }] : [];
    });
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw new Refusal(`Claude Code's history cannot be listed: ${messageOf(error)}`);
  }
}
