import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { patchCall } from '../kit/patch-paths';
import { type Fields, fieldsOf, requiredList, requiredText, textOf } from '../kit/payload';
import type { Call, Signal } from '../kit/signal';

const TODO_TOOL = 'manage_todo_list';

/** They read, wait, plan or talk. VS Code has no matchers, so each of them still starts the hook. */
// prettier-ignore
const UNWATCHED_TOOLS = [
  'read_file', 'view_image', 'list_dir', 'file_search', 'grep_search', 'semantic_search', 'test_search',
  'search_workspace_symbols', 'list_code_usages', 'vscode_listCodeUsages', 'read_project_structure', 'get_errors',
  'get_changed_files', 'get_search_view_results', 'get_vscode_api', 'get_doc_info', 'get_project_setup_info',
  'test_failure', 'copilot_getNotebookSummary', 'read_notebook_cell_output', 'fetch_webpage', 'github_repo',
  'open_simple_browser', 'get_terminal_output', 'get_task_output', 'terminal_selection', 'terminal_last_command',
  'await_terminal', 'kill_terminal', 'vscode_get_confirmation', 'vscode_get_terminal_confirmation',
  'vscode_askQuestions', 'tool_search', 'search_subagent', 'task_complete', 'memory', 'create_directory', TODO_TOOL,
];

const ONE_FILE_TOOLS = [
  'create_file',
  'replace_string_in_file',
  'insert_edit_into_file',
  'edit_notebook_file',
];

export function callOf(payload: Fields): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  if (UNWATCHED_TOOLS.includes(tool)) return undefined;

  const named = { id: requiredText(payload, 'tool_use_id'), tool };
  const input = fieldsOf(payload.tool_input);
  // A window without a folder has no `cwd`, and the tools take only absolute paths anyway.
  const cwd = textOf(payload.cwd) ?? '';
  if (ONE_FILE_TOOLS.includes(tool)) return { ...named, kind: 'edit', paths: filesOf(input, cwd) };
  switch (tool) {
    case 'multi_replace_string_in_file':
      return {
        ...named,
        kind: 'edit',
        paths: requiredList(input, 'replacements').flatMap((each) => filesOf(each, cwd)),
      };
    case 'apply_patch':
      return patchCall(named, requiredText(input, 'input'), cwd);
    case 'run_in_terminal':
      return { ...named, kind: 'shell', command: textOf(input.command) };
    case 'runSubagent':
      return {
        ...named,
        kind: 'spawn',
        description: textOf(input.description),
        prompt: textOf(input.prompt),
      };
    default:
      return { ...named, kind: 'other' };
  }
}

/** There is no event for a failure, so a call that reports its end has run. */
export function callEnded(call: Call, payload: Fields): Signal {
  const input = fieldsOf(payload.tool_input);
  const end = { type: 'call-end', call, outcome: 'ok' } as const;
  if (call.kind === 'shell')
    return { ...end, background: input.isBackground === true || input.mode === 'async' };
  return call.kind === 'edit' || call.tool === 'vscode_renameSymbol' ? { ...end, throughEditor: true } : end;
}

export function todosOf(payload: Fields): Signal[] {
  const input = fieldsOf(payload.tool_input);
  if (payload.tool_name !== TODO_TOOL || input.operation === 'read') return [];
  const todos = requiredList(input, 'todoList').map((item) => ({
    title: requiredText(item, 'title'),
    status: requiredText(item, 'status'),
  }));
  return [{ type: 'todos', todos }];
}

/** A document may be named by its URI. One that is not a file, such as an untitled one, has nothing to watch. */
function filesOf(input: Fields, cwd: string): string[] {
  const name = requiredText(input, 'filePath');
  if (name.startsWith('file:')) return [fileURLToPath(name)];
  return name.startsWith('untitled:') ? [] : [resolve(cwd, name)];
}
