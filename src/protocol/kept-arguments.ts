/** The arguments of a call that are recorded, each list in order of preference. The others include the contents of files. */

export const COMMAND_ARGUMENTS = ['command', 'cmd'];

/** What the call was aimed at, or asked. */
export const DETAIL_ARGUMENTS = ['prompt', 'path', 'file_path', 'filePath', 'description'];
