import type { Store } from '../../store/paths';
import { type Fields, textOf } from '../kit/payload';
import { turnNote } from './notes';

/** Tells VS Code's payloads from Copilot CLI's, which look much the same. Cursor's have been ruled out before. */
export function isFromVsCode(payload: Fields, store: Store): boolean {
  if ('hookEventName' in payload) return true;
  if (!('hook_event_name' in payload && 'session_id' in payload)) return false;
  const transcript = textOf(payload.transcript_path);
  if (transcript !== undefined) return !transcript.endsWith('events.jsonl');
  if (textOf(payload.tool_use_id)?.includes('__vscode')) return true;
  // VS Code names no transcript around a subagent. Copilot always names a subagent's parent.
  if ('agent_id' in payload) return !('parent_agent_id' in payload);
  return turnNote.recall(store, [payload.session_id]) !== undefined;
}
