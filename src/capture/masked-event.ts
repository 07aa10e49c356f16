/** Masks the credentials in an event before it goes into the inbox. Its ids, paths and files' contents stay as they are. */
import type { AhpEvent, JsonObject, Task, Tool, Workspace } from '../protocol/events';
import { SESSION_EXTENSION, type SessionExtension } from '../protocol/extensions';
import { maskStrings } from '../text/credentials';

/** The members that may hold what a person or an agent wrote, each with the way to mask it. */
const MASKS: Record<string, (value: never) => unknown> = {
  items: maskStrings,
  expandedFrom: maskStrings,
  reason: maskStrings,
  execution: maskStrings,
  change: maskStrings,
  task: maskedTask,
  workspace: maskedWorkspace,
  tool({ input: { path, ...others }, ...tool }: Tool): Tool {
    return { ...tool, input: { path, ...maskStrings(others) } };
  },
  extensions(extensions: JsonObject): JsonObject {
    const declared = extensions[SESSION_EXTENSION] as SessionExtension | undefined;
    if (declared?.title === undefined) return extensions;
    return { ...extensions, [SESSION_EXTENSION]: { ...declared, title: maskStrings(declared.title) } };
  },
};

export function maskedEvent(event: AhpEvent): AhpEvent {
  const masked: JsonObject = { ...event };
  for (const [member, mask] of Object.entries(MASKS)) {
    if (masked[member]) masked[member] = mask(masked[member] as never);
  }
  return masked as unknown as AhpEvent;
}

/** An update from one token to another must not come to look like no change, so such a prior value is left out. */
export function maskedTask(task: Task): Task {
  const masked = { ...maskStrings(task), id: task.id };
  const isUnchanged = ({ change, prior }: Task, key: string): boolean =>
    JSON.stringify(change[key]) === JSON.stringify(prior?.[key]);
  if (!masked.prior) return masked;
  const prior = Object.entries(masked.prior).filter(
    ([key]) => isUnchanged(masked, key) === isUnchanged(task, key),
  );
  return { ...masked, prior: Object.fromEntries(prior) };
}

export function maskedWorkspace(workspace: Workspace): Workspace {
  return { ...workspace, reason: maskStrings(workspace.reason) };
}
