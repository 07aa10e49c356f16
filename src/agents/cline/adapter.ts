import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import { isFirstDelivery } from '../kit/first-delivery';
import { changedPayload, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Report } from '../kit/signal';
import { cliReports } from './cli';
import { extensionReports } from './extension';
import type { Step } from './hook';

export interface EventRow extends EventSubscription {
  /** The CLI's `hookName`. */
  inCli?: string;
  step: Step;
}

export async function translate(input: AdapterInput<EventRow, never>): Promise<Report[]> {
  const { payload, caller, store, source, events } = input;
  const name = requiredText(payload, 'hookName');
  const fromExtension = events.get(name);
  const row = fromExtension ?? [...events.values()].find(({ inCli }) => inCli === name);
  if (!row && ('preToolUse' in payload || 'postToolUse' in payload))
    throw changedPayload('A call came with a "hookName" that we do not know');
  if (!row) return [];

  // The CLI also runs the scripts that are installed for the extension.
  const call = fieldsOf(payload.tool_call ?? payload.tool_result).id;
  const identity = [source, name, payload.taskId, requiredText(payload, 'timestamp'), call];
  if (!fromExtension && !isFirstDelivery(store, identity)) return [];

  // No payload names the session's folder, but Cline starts the hook there.
  const cwd = caller.folder;
  const roots: unknown[] = Array.isArray(payload.workspaceRoots) ? payload.workspaceRoots : [];
  const [project = cwd, ...otherProjects] = roots.flatMap((root) => textOf(root) ?? []);
  const hook = { ...input, step: row.step, place: { cwd, project, otherProjects } };
  const harness = { name: 'cline', version: textOf(payload.clineVersion) ?? 'unknown' };
  return (fromExtension ? extensionReports(hook) : await cliReports(hook))
    .filter(({ signals }) => signals.length > 0)
    .map((report) => ({ ...report, source, harness }));
}
