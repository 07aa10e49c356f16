const ZERO_WIDTH_SPACE = '\u200b';
const LINE_LIMIT = 200;

/** For notifications and error pages, where `[label](target)` is a link and `$(name)` an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** For a view's message, which is cut off at the edge unless its paths can break across lines. */
export function wrappable(text: string): string {
  return text.replace(/[\\/]/g, `$&${ZERO_WIDTH_SPACE}`);
}

/** For a row or a tab, which have one line. */
export function oneLine(text: string): string {
  return clipped(text.trimStart(), LINE_LIMIT).replace(/\s+/g, ' ').trimEnd();
}

export function clipped(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…`;
}

type Optional = string | false | null | undefined;

/** The parts that are present, in the form `Claude Code · 3 files`. */
export function dotted(...parts: Optional[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** The parts that are present, one to a line. */
export function lines(...parts: Optional[]): string {
  return parts.filter(Boolean).join('\n');
}

export { counted } from '../text/quantities';
