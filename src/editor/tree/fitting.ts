/** Shortens a row's title, so that what follows it stays in sight. The editor would cut off the description first. */
import * as vscode from 'vscode';

/** An extension cannot ask how wide its view is. */
export const WIDTH_SETTING = 'agentLineage.sidebarWidth';

/** In pixels. `margins` holds the twistie, the icon and the gaps of a row at the top level. */
const SIZES = { margins: 66, level: 8, badge: 26, label: 13, description: 11.7, shortestTitle: 96 };

/** In em, as in DejaVu Sans, the widest of the fonts that the editor usually gets. */
function widthOfCharacter(character: string): number {
  if (/[ijl.,:;'|!· /]/.test(character)) return 0.31;
  if (/[frtI()-]/.test(character)) return 0.39;
  if (/[mwMW…]/.test(character) || character > '\u2e7f') return 0.98;
  return /\p{Lu}/u.test(character) ? 0.7 : 0.62;
}

const graphemes = new Intl.Segmenter();

const charactersOf = (text: string): string[] =>
  Array.from(graphemes.segment(text), ({ segment }) => segment);

const widthOf = (text: string, fontSize: number): number =>
  charactersOf(text).reduce((sum, character) => sum + widthOfCharacter(character), 0) * fontSize;

export interface Placing {
  /** 0 for a row at the top. */
  level: number;
  hasBadge?: boolean;
}

/** `inSight` is the start of the description. */
export function fittedTitle(title: string, inSight: string, { level, hasBadge }: Placing): string {
  const sidebar = vscode.workspace.getConfiguration().get(WIDTH_SETTING, 0);
  const taken = SIZES.margins + level * SIZES.level + (hasBadge ? SIZES.badge : 0);
  const room = Math.max(sidebar - taken - widthOf(`${inSight}…`, SIZES.description), SIZES.shortestTitle);
  if (widthOf(title, SIZES.label) <= room) return title;
  let left = room - widthOf('…', SIZES.label);
  const kept = charactersOf(title).filter((each) => (left -= widthOfCharacter(each) * SIZES.label) >= 0);
  return `${kept.join('').trimEnd()}…`;
}
