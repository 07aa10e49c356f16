export const EDIT_TOOLS = ['replace', 'write_file'];
export const SHELL_TOOL = 'run_shell_command';
export const SPAWN_TOOL = 'invoke_agent';

/** Only their results matter. */
export const TRACKER_TOOLS = ['tracker_create_task', 'tracker_update_task'];
export const TELLING_TOOLS = ['write_todos', 'update_topic', 'complete_task', ...TRACKER_TOOLS];

/** They read, plan or talk. None of them writes in the project. */
// prettier-ignore
export const UNWATCHED_TOOLS = [
  'read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'search_file_content', 'web_fetch',
  'google_web_search', 'get_internal_docs', 'activate_skill', 'ask_user', 'enter_plan_mode', 'exit_plan_mode',
  'read_mcp_resource', 'list_mcp_resources', 'list_background_processes', 'read_background_output',
  'tracker_get_task', 'tracker_list_tasks', 'tracker_add_dependency', 'tracker_visualize',
];
