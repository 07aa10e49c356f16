// Reads back the causes of changes, as short texts.

import assert from 'node:assert/strict';
import { basename } from 'node:path';

function told(cause) {
  if (cause.kind === 'prompt') return cause.prompt;
  if (cause.kind !== 'call') return `<${cause.kind}>`;
  return cause.spawned || cause.continued
    ? [cause.call.tool, cause.call.detail].filter(Boolean).join(': ')
    : cause.call.tool;
}

/**
 * The chain behind each file's last change, by the file's name. On the way it checks that the grouping by prompt
 * names the prompt with which the chain begins, and that this is a numbered turn. A `|` follows the causes in other lineages.
 */
export function chainsOf(api, session): Record<string, string> {
  const { id } = api.session(session);
  const numbered = api.numberedTurns(id);
  const chains = {};
  for (const { turn, prompt } of api.turnGroups(id)) {
    for (const { path, afterKey } of api.filesWithin(id, undefined, { turn }).files) {
      const { causes, inLegacyParents } = api.why(id, afterKey.receipt);
      const first = causes.find((cause) => cause.kind === 'prompt' && cause.origin.id === id);
      if (api.session(id).edge === null) assert.equal(prompt, first?.prompt ?? null, path);
      if (prompt !== null) assert.equal(numbered.find((each) => each.turn === turn)?.prompt, prompt, path);
      chains[basename(path)] = [inLegacyParents, causes]
        .map((part) => part.map(told).join(' > '))
        .filter(Boolean)
        .join(' | ');
    }
  }
  return chains;
}

export const promptsOf = (api, session) => api.numberedTurns(session).map(({ prompt }) => prompt);
