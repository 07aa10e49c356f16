/** Fits a row into the side bar. Left to itself, the editor lets a long title push the description out of sight. */
import * as vscode from 'vscode';
import { dotted } from '../plain-text';

/** An extension cannot ask how wide its view is. */
export const WIDTH_SETTING = 'agentLineage.sidebarWidth';

/** In pixels. `margins` holds the twistie, the icon and the gaps of a row at the top level. */
const SIZES = { margins: 68, level: 8, badge: 26, label: 13, description: 11.7, shortestTitle: 76 };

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

export interface RowText {
  title: string;
  /** The title is shortened to keep this description in sight. */
  brief: string;
  /** Longer descriptions, the fullest first. One is used if it fits beside the whole title. */
  fuller: string[];
  /** Follows the description, whether or not it fits. */
  notes: string;
  /** 0 for a row at the top. */
  level: number;
  hasBadge?: boolean;
}

export function fitted(text: RowText): { label: string; description: string } {
  const { title, brief, fuller, notes, level, hasBadge } = text;
  const sidebar = vscode.workspace.getConfiguration().get(WIDTH_SETTING, 0);
  const room = sidebar - SIZES.margins - level * SIZES.level - (hasBadge ? SIZES.badge : 0);
  const roomBeside = (description: string): number =>
    room - widthOf(notes ? `${description}…` : description, SIZES.description);
  const description = fuller.find((each) => widthOf(title, SIZES.label) <= roomBeside(each)) ?? brief;
  return {
    label: shortened(title, Math.max(roomBeside(description), SIZES.shortestTitle)),
    description: dotted(description, notes),
  };
}

function shortened(title: string, room: number): string {
  if (widthOf(title, SIZES.label) <= room) return title;
  let left = room - widthOf('…', SIZES.label);
  const kept = charactersOf(title).filter((each) => (left -= widthOfCharacter(each) * SIZES.label) >= 0);
  return `${kept.join('').trimEnd()}…`;
}
