/**
 * An edit by a program that we do not know belongs to no session. It is reported like a save in the editor, so that it
 * is not attributed to an agent's call that was open meanwhile.
 */
import type { UnknownEdit } from '../agents/unknown-senders';
import { realPathOf } from '../capture/real-path';
import type { Reporter } from '../model/open-call';
import { keepEditedFile, listEditedFiles, readEditedFile, removeEditedFile } from '../store/edited-files';
import { agentPrefix } from '../store/open-calls';
import type { Store } from '../store/paths';
import { resumeSteps } from '../store/resident/journal';
import { beginSave, reportSave } from './person-saves';
import { commandsAround } from './spawning-session';

const NOBODY: Reporter = { source: 'urn:agent-lineage:unknown', session: { id: 'unknown' } };

export function setEditApart(
  store: Store,
  edit: UnknownEdit,
  env: NodeJS.ProcessEnv,
  now: Date,
  isAwaited: () => boolean,
): void {
  // This is a single step, so whatever a killed attempt changed is undone.
  resumeSteps(store);
  // What a session's command starts is that command's work, whichever program it is.
  if (commandsAround(store, env, now).length > 0 || !isAwaited()) return;
  if (edit.hasEnded) endEdit(store, edit.path, now);
  else beginEdit(store, edit.path, now, isAwaited);
}

/** The file's earlier state waits among the edited files, where it is erased in time if the edit never ends. */
function beginEdit(store: Store, name: string, now: Date, isAwaited: () => boolean): void {
  const { since, before } = beginSave(store, name, now);
  if (!before || !isAwaited()) return;
  keepEditedFile(store, {
    call: { reporter: NOBODY, id: '', tool: '', kind: 'edit', input: {}, since: since.toISOString() },
    path: realPathOf(name),
    state: before,
    // So long ago that no change passes for a rewrite.
    changedAt: 0,
  });
}

function endEdit(store: Store, name: string, now: Date): void {
  const record = listEditedFiles(store, [realPathOf(name)]).find((each) =>
    each.startsWith(agentPrefix(NOBODY)),
  );
  const start = record === undefined ? undefined : readEditedFile(store, record);
  // The program may run several of our hooks at once. Only one of them removes the record.
  if (record === undefined || !start || !removeEditedFile(store, record)) return;
  reportSave(store, { name, since: new Date(start.call.since), before: start.state, unique: record }, now);
}
