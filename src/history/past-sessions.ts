/** Finds the transcripts of a workspace's past sessions. */
import { realPathOf } from '../capture/real-path';
import { absolutePath, isInside } from '../model/paths';
import { findTranscripts, projectsFolder } from './claude-code/locate';

export interface HistoryQuery {
  /** The workspace. A session belongs to it if it began in one of these folders or under it. */
  folders: readonly string[];
  home: string;
  /** A plain object, such as `{ ...process.env }`, because it may be sent to another thread. */
  env: Record<string, string | undefined>;
}

export interface PastSessions {
  /** Where the agent keeps its transcripts. */
  searched: string;
  /** Newest first. */
  transcripts: { path: string; size: number }[];
}

export async function findPastSessions({ folders, home, env }: HistoryQuery): Promise<PastSessions> {
  const spellings = folders.flatMap((folder) => [folder, realPathOf(folder)]);
  const isInWorkspace = (cwd: string): boolean =>
    spellings.some((folder) => isInside(absolutePath(cwd, null), absolutePath(folder, null)));
  const searched = projectsFolder({ home, env });
  return { searched, transcripts: await findTranscripts(searched, spellings, isInWorkspace) };
}
