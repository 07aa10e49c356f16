// A session that is in the middle of several calls when Agent Lineage is upgraded.

import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Where the stored calls were made: a path that says nothing about any machine. */
export const RECORDED_IN = '/tmp/released-calls';

/** With fixed dates, the commit has the id that the stored calls name. */
const DATES = { GIT_AUTHOR_DATE: '2025-06-01T09:00:00Z', GIT_COMMITTER_DATE: '2025-06-01T09:00:00Z' };

/** Makes three projects under `top`: one for edits, a repository, and a folder without git. */
export function makeProjects(top: string, env: Record<string, string>) {
  const write = (name: string, text: string) => writeFileSync(join(top, name), text);
  for (const project of ['edits', 'repository', 'folder']) mkdirSync(join(top, project), { recursive: true });
  for (const name of ['edited', 'untouched', 'closed', '.env']) write(`edits/${name}`, `${name} één\r\n`);
  write('folder/kept', 'kept\n');
  write('repository/clean', 'clean\n');
  write('repository/dirty', 'committed\n');
  for (const args of [
    ['init', '-q', '--object-format=sha1'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    execFileSync('git', args, { cwd: join(top, 'repository'), env: { ...env, ...DATES } });
  write('repository/dirty', 'dirty\n');
}

/** Claude Code's payloads for the calls. Each project has a session of the same name. */
export function callsIn(top: string) {
  const call = (project: string, id: string, tool_name: string, tool_input: object) => ({
    session_id: project,
    cwd: join(top, project),
    tool_use_id: id,
    tool_name,
    tool_input,
  });
  const edit = (name: string) => call('edits', name, 'Write', { file_path: join(top, 'edits', name) });
  return {
    open: [
      ...['edited', 'untouched', 'created', 'never-created', '.env'].map(edit),
      ...['repository', 'folder'].map((project) => call(project, 'command', 'Bash', { command: 'make' })),
    ],
    closed: edit('closed'),
  };
}
