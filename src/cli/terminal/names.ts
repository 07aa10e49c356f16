/** How sessions, paths and times are written for a person. */
import { join, relative } from 'node:path';
import { isInside } from '../../model/paths';
import type { Origin } from '../../model/session';
import { currentCheckout, currentFolder, thisMachine } from '../machine';
import { type Cell, fitted } from '../output';
import { widthOf } from './width';

export const SHORT_ID = 8;

export const shortId = (id: string): string => id.slice(0, SHORT_ID);

export const idCell = (id: string): Cell => ({ text: shortId(id), style: 'yellow' });

export const originName = ({ title, deletedAt }: Pick<Origin, 'title' | 'deletedAt'>): string =>
  deletedAt ? `${title} (deleted)` : title;

/** Such as `3f2a1b2c  Fix the login (Claude Code, running)`. Only the title is cut to fit the window. */
export function sessionHeading(id: string, title: string, facts: readonly (string | false)[]): Cell[] {
  const after = ` (${facts.filter(Boolean).join(', ')})`;
  return [idCell(id), '  ', { text: fitted(title, SHORT_ID + 2 + widthOf(after)), style: 'bold' }, after];
}

/** Relative within the current checkout or folder. A shell takes what this gives for the same path. */
export function shownPath(path: string): string {
  if (isInside(path, process.cwd())) return relative(process.cwd(), path) || '.';
  if (isInside(path, currentCheckout() ?? currentFolder())) return relative(currentFolder(), path) || '.';
  const { home, platform } = thisMachine();
  const mayUseTilde = process.stdout.isTTY && platform !== 'win32';
  return mayUseTilde && isInside(path, home) ? join('~', relative(home, path)) : path;
}

/** Such as `2026-03-14 09:26`, in the local time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().replace(/T(\d\d:\d\d).*/, ' $1');
}

export const localDay = (time: string): string => localTime(time).replace(/ .*/, '');

/** A script reads a pipe, so that gets the exact time in UTC. */
export const shownTime = (time: string): string => (process.stdout.isTTY ? localTime(time) : time);
