/** The bytes that a transcript proves for the two sides of a successful Write, Edit or NotebookEdit. */
import type { Fields } from '../../agents/kit/payload';
import { holdsPrivateKey } from '../../capture/secrets';
import type { FoundChange } from '../../capture/watch-paths';
import type { FileState } from '../../model/file-state';
import { BOM, editedText, savedLike, unambiguousFile } from './edit-text';
import { type KnownFiles, NOT_REPORTED, stateOf, type TranscriptFile } from './known-files';

export interface PastEdit {
  tool: string;
  path: string;
  cwd?: string;
  input: Fields;
  /** The tool's structured result. A subagent of `claude -p` has none. */
  result: Fields;
  /** What the model was told. */
  answer: string;
  time: number;
}

export interface ContentRules {
  maxFileBytes: number;
  /** `cwd` is the agent's working folder at the time. */
  isSecret(path: string, cwd: string | undefined): boolean;
}

const EXCLUDED = { kind: 'unknown', reason: 'excluded' } as const;

/** The edit's one change, or no change if the edit is known to have left the file as it was. */
export function provenChange(edit: PastEdit, files: KnownFiles, rules: ContentRules): FoundChange[] {
  const { path, time } = edit;
  if (rules.isSecret(path, edit.cwd) || files.keys.has(path))
    return [{ path, before: isCreation(edit) ? { kind: 'absent' } : EXCLUDED, after: EXCLUDED }];

  const before = stateBefore(edit, files);
  const after = stateAfter(edit, before);
  files.noteWrite(path, after, time);
  if (before.kind === 'text' && after.kind === 'text' && before.file.bytes.equals(after.file.bytes))
    return [];
  // An edit may cut off a private key's header, so a file that has held a key is excluded from then on.
  const isKey = [before, after].some(holdsKey) || holdsPrivateKey(Buffer.from(originalOf(edit) ?? ''));
  if (isKey) files.keys.add(path);
  const side = (state: TranscriptFile): FileState => {
    if (state.kind === 'absent') return state;
    if (isKey) return EXCLUDED;
    if (state.kind === 'unknown') return state;
    const { bytes } = state.file;
    return bytes.length > rules.maxFileBytes
      ? { kind: 'unknown', reason: 'too-large' }
      : { kind: 'bytes', bytes };
  };
  return [{ path, before: side(before), after: side(after) }];
}

const holdsKey = (state: TranscriptFile): boolean =>
  state.kind === 'text'
    ? holdsPrivateKey(state.file.bytes)
    : state.kind === 'unknown' && state.reason === 'excluded';

const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** The file's text before the edit. Claude Code leaves that out for a file over about 10 KB. */
const originalOf = ({ result }: PastEdit): string | undefined =>
  stringOf(result.originalFile ?? result.original_file);

const isCreation = ({ tool, result, answer }: PastEdit): boolean =>
  tool === 'Write' && (result.type === 'create' || answer.startsWith('File created successfully'));

function stateBefore(edit: PastEdit, files: KnownFiles): TranscriptFile {
  if (isCreation(edit)) return { kind: 'absent' };
  const { state, current } = files.recall(edit.path, edit.time);
  const original = originalOf(edit);
  const isStale = edit.result.staleRecovered === true || edit.answer.includes('had been modified on disk');
  // An Edit with an empty `old_string` fills an empty file or creates a new one, and its result does not say which.
  if (edit.input.old_string === '' && !original) return current && !isStale ? state : NOT_REPORTED;
  if (original === undefined) return current && !isStale && state.kind !== 'absent' ? state : NOT_REPORTED;
  // If the file changed on disk but has the same text, its line endings may have changed.
  if (state.kind === 'text' && state.file.text === original && !isStale) return state;
  const file = unambiguousFile(original);
  if (file) return { kind: 'text', file };
  return state.kind === 'unknown' ? state : NOT_REPORTED;
}

function stateAfter(edit: PastEdit, before: TranscriptFile): TranscriptFile {
  const { tool, input, result } = edit;
  if (tool === 'Write') return written(edit, before);
  const filling = input.old_string === '' ? stringOf(result.newString ?? input.new_string) : undefined;
  if (filling !== undefined && originalOf(edit) === '') return stateOf(Buffer.from(filling));
  if (before.kind !== 'text') return before.kind === 'unknown' ? before : NOT_REPORTED;
  const text = tool === 'Edit' ? editedText(before.file.text, input, result) : stringOf(result.updated_file);
  return stateOf(text === undefined ? undefined : savedLike(before.file, text));
}

/** Write takes its line endings from its content, but keeps the file's encoding and byte order mark. */
function written({ input, result }: PastEdit, before: TranscriptFile): TranscriptFile {
  const reported = stringOf(result.content);
  const content = reported ?? stringOf(input.content);
  if (content === undefined) return NOT_REPORTED;
  if (before.kind === 'absent' || (reported !== undefined && !reported.startsWith(BOM)))
    return stateOf(Buffer.from(content));
  if (before.kind !== 'text') return before;
  const { text, encoding } = before.file;
  return stateOf(
    Buffer.from(text.startsWith(BOM) && !content.startsWith(BOM) ? BOM + content : content, encoding),
  );
}
