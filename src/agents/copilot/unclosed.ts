/** A denied call gets no closing hook, and neither does an interrupted one. The transcript tells them apart. */
import type { OpenCall } from '../../model/open-call';
import { openCallsUnder, sessionPrefix } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import { hasSignature } from '../kit/pairing';
import { fieldsOf, listOf, textOf } from '../kit/payload';
import type { Row, SessionFolder } from './session-folder';
import type { Speaker } from './speaker';
import { callSignature, originOf } from './tools';

/**
 * The session's open calls that were denied. `stopped` has just ended its turn in good order, where every call that
 * ran has been closed: its calls count as denied unless the transcript has them.
 */
export function deniedCalls(
  store: Store,
  root: string,
  folder: SessionFolder,
  stopped?: Speaker,
): OpenCall[] {
  const open = openCallsUnder(store, sessionPrefix(originOf({ root }))).filter(
    ({ background }) => !background,
  );
  if (open.length === 0) return [];

  const requests = folder.rows('assistant.message').flatMap(requestsIn);
  const ends = folder
    .rows('permission.completed', 'tool.execution_complete')
    .filter((row) => row.type === 'tool.execution_complete' || isRefusal(row));
  const wasDenied = ({ id, since, reporter }: OpenCall): boolean => {
    const agent = reporter.session.agent?.id;
    const request = requests.findLast(
      (each) => each.agent === agent && each.time <= Date.parse(since) && hasSignature(id, each.signature),
    );
    const own = ends.filter(
      ({ time, data }) => request && data.toolCallId === request.id && time >= request.time,
    );
    // One that was over before the call began is an earlier twin, and the transcript is behind.
    const isWritten = request !== undefined && !own.some(({ time }) => time < Date.parse(since));
    return isWritten ? own.some(isRefusal) : stopped !== undefined && stopped.agent?.id === agent;
  };
  return open.filter(wasDenied);
}

function requestsIn({ agent, time, data }: Row) {
  return listOf(data.toolRequests).map((request) => ({
    agent,
    time,
    id: request.toolCallId,
    signature: callSignature(textOf(request.name) ?? '', request.arguments),
  }));
}

function isRefusal({ type, data }: Row): boolean {
  const verdict = type === 'permission.completed' ? fieldsOf(data.result).kind : fieldsOf(data.error).code;
  // A dialog that was cancelled has let nothing run. A tool that was cancelled may have written.
  const isCancelledDialog = type === 'permission.completed' && verdict === 'cancelled';
  return isCancelledDialog || /^(denied|rejected)/.test(textOf(verdict) ?? '');
}
