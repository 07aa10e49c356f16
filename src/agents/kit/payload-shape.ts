import type { Fields } from './payload';

/**
 * Whether a payload has a field that Claude Code does not send, and that the agents which run its hooks do.
 * Claude Code's `prompt_id` and `permission_mode` keep a payload its own, should it ever add a `timestamp`.
 */
export const isUnlikeClaudeCodePayload = (payload: Fields): boolean =>
  'cursor_version' in payload ||
  ('timestamp' in payload && !('prompt_id' in payload) && !('permission_mode' in payload));
