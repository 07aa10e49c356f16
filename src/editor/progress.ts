import * as vscode from 'vscode';
import { inert } from './plain-text';

export interface Progress {
  /** From 0 to 1. */
  fraction: number;
  message: string;
}

/** Follows a long job in a notification that can cancel it. Returns whether it ran to its end. */
export function followSteps<Step>(
  title: string,
  start: () => AsyncIterable<Step> | Promise<AsyncIterable<Step>>,
  onStep: (step: Step) => Progress,
): Thenable<boolean> {
  const options = { title: inert(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    let shown = 0;
    for await (const step of await start()) {
      const { fraction, message } = onStep(step);
      progress.report({ increment: (fraction - shown) * 100, message: inert(message) });
      shown = fraction;
      if (cancellation.isCancellationRequested) return false;
    }
    return true;
  });
}
