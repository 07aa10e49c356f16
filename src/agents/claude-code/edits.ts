/** What Claude Code's edit tools say they did. Their answers hold the whole text that they found. */
import type { Telling } from '../../model/edit-account';
import { applyReplacements, plain } from '../../text/replacements';
import { replacementsIn, replacing } from '../kit/accounts';
import { type Fields, fieldsOf, listOf, textOf } from '../kit/payload';
import type { ToolRequest } from '../kit/tool-table';

const ARGUMENTS = { old: 'old_string', new: 'new_string', all: 'replace_all' };
const ANSWER = { old: 'oldString', new: 'newString', all: 'replaceAll' };

const hasFailed = (payload: Fields): boolean => payload.hook_event_name === 'PostToolUseFailure';

export function accountOfWrite({ payload, input }: ToolRequest): Telling {
  if (hasFailed(payload)) return { kind: 'written', text: textOf(input.content) };
  const { type, originalFile, content } = fieldsOf(payload.tool_response);
  if (type === 'create') return { kind: 'created' };
  if (typeof originalFile === 'string')
    return { kind: 'original', original: originalFile, result: textOf(content), endings: 'replaced' };
  // The text of a very large file is left out.
  return { kind: type === 'update' ? 'existed' : 'written' };
}

/** For Edit, and for the MultiEdit of earlier versions. The answer comes first, as the person may amend an edit. */
export function accountOfEdit({ payload, input }: ToolRequest): Telling {
  if (hasFailed(payload)) return replacing(replacementsIn(listOf(input.edits ?? [input]), ARGUMENTS));
  if (payload.tool_response === undefined) return { kind: 'written' };
  const response = fieldsOf(payload.tool_response);
  const replacements =
    replacementsIn([response], ANSWER) ??
    replacementsIn(listOf(response.edits ?? input.edits ?? [input]), ARGUMENTS);
  const original = response.originalFile ?? response.originalFileContents;
  if (replacements?.[0]?.old === '' && !original) return { kind: 'created' };
  if (typeof original !== 'string' || original === '') return replacing(replacements);

  // Removing a text also removes the newline after it, if there is one.
  const applied = replacements?.map((each) =>
    each.new === '' && !each.old.endsWith('\n') && plain(original).includes(`${each.old}\n`)
      ? { ...each, old: `${each.old}\n` }
      : each,
  );
  const result = applied && applyReplacements(plain(original), applied);
  return { kind: 'original', original, result, endings: 'kept' };
}

export function accountOfNotebookEdit({ payload }: ToolRequest): Telling {
  const response = fieldsOf(payload.tool_response);
  const original = textOf(response.original_file);
  if (original === undefined) return { kind: 'written' };
  return { kind: 'original', original, result: textOf(response.updated_file), endings: 'unified' };
}
