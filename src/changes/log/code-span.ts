/**
 * Other people's text in GitHub's Markdown. Backslashes would not do: GitHub finds mentions and issue numbers in the
 * rendered text, and skips only code.
 */

const ZERO_WIDTH_SPACE = '\u200b';

/** A pull request's description often becomes a commit's message, in which backticks protect nothing. */
const CLOSING_KEYWORD =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?= ?:? ?(?:(?:[\w.-]+\/[\w.-]+)?#\d|gh-\d|https?:\/\/\S+\/(?:issues|pull)\/\d))/gi;

/** The text on one line, as code. What is longer than `limit` is cut. */
export function codeSpan(text: string, limit: number): string {
  const line = text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
  const shown = (line.length > limit ? `${line.slice(0, limit - 1)}…` : line)
    .toWellFormed()
    .replace(CLOSING_KEYWORD, `$&${ZERO_WIDTH_SPACE}`);
  // The shortest run that the text lacks, because GitHub takes no run of more than 80 backticks as a delimiter.
  const runs = new Set(shown.match(/`+/g));
  let delimiter = '`';
  while (runs.has(delimiter)) delimiter += '`';
  const padding = runs.size > 0 ? ' ' : '';
  return `${delimiter}${padding}${shown || ' '}${padding}${delimiter}`;
}
