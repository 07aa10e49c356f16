/** Every notification goes through this module, so that text from agents and paths cannot become a link. */
import * as vscode from 'vscode';
import { messageOf, Refusal } from '../model/refusal';
import { inert } from './plain-text';

const SHOW_LOG = 'Show Log';
const SAY_MS = 3000;

/** A few words in the status bar, for a moment. */
export function say(message: string): void {
  vscode.window.setStatusBarMessage(inert(message), SAY_MS);
}

export function inform(message: string): void {
  void vscode.window.showInformationMessage(inert(message));
}

/** Shows a notification with one button, and returns without waiting for the user. */
export function offer(message: string, action: string, act: () => unknown): void {
  void vscode.window.showInformationMessage(inert(message), action).then((choice) => choice && act());
}

export function warn(message: string): void {
  void vscode.window.showWarningMessage(inert(message));
}

export function warnAndOffer(message: string, action: string, act: () => unknown): void {
  void vscode.window.showWarningMessage(inert(message), action).then((choice) => choice && act());
}

/** A modal question. True if the user pressed `action`. */
export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await chooseAction(question, detail, [action])) === action;
}

/** A modal question with several buttons, of which the first is the default. Undefined if the user cancelled. */
export async function chooseAction(
  question: string,
  detail: string,
  actions: string[],
): Promise<string | undefined> {
  const options = { modal: true, detail: inert(detail) };
  return vscode.window.showWarningMessage(inert(question), options, ...actions);
}

/** A refusal is logged as its message; anything else is our fault and keeps its stack. */
export function logFailure(log: vscode.LogOutputChannel, error: unknown): void {
  log.error(error instanceof Error && !(error instanceof Refusal) ? error : messageOf(error));
}

export function reportFailure(log: vscode.LogOutputChannel, error: unknown): void {
  logFailure(log, error);
  void vscode.window.showErrorMessage(inert(messageOf(error)), SHOW_LOG).then((choice) => {
    if (choice === SHOW_LOG) log.show();
  });
}
