/** A tool that we do not know may write, so a matcher names the ones to leave out. Copilot needs the whole name matched. */
export const allBut = (tools: readonly string[]): string => `^(?!(${tools.join('|')})$).*`;
