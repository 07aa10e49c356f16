/** The `source` of each agent's events. Where AHP's own adapters have one, it is theirs, so that a session reported twice is one. */
export const SOURCES = {
  claudeCode: 'urn:anthropic:claude-code',
  codex: 'urn:openai:codex',
  opencode: 'urn:opencode:opencode',
  copilot: 'urn:github:copilot-cli',
  gemini: 'urn:google:gemini-cli',
  cursor: 'urn:anysphere:cursor',
  vscode: 'urn:microsoft:vscode',
} as const;
