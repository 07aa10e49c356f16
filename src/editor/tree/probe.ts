import type * as vscode from 'vscode';
import type { Slot } from './slot';

/**
 * An element that is never listed. The API has no call for "wait until the redraw is over" or "fetch this list now",
 * but `reveal` does both for an element that it does not know: it waits for the view's redraws, asks for the element's
 * parent, and fetches the lists that lead there. It stops at the probe, which has no item, so nothing is revealed.
 */
export class Probe {
  private readonly asked = Promise.withResolvers<undefined>();
  private readonly answer = Promise.withResolvers<Slot | undefined>();
  private readonly stopped: Promise<unknown>;

  /** Resolves once the view has finished the redraws that it was told of before the probe was made. */
  readonly waiting: Promise<unknown>;

  constructor(view: vscode.TreeView<Slot | Probe>) {
    this.stopped = Promise.allSettled([view.reveal(this, { select: false })]);
    this.waiting = Promise.race([this.asked.promise, this.stopped]);
  }

  /** For the data provider. */
  parent(): Promise<Slot | undefined> {
    this.asked.resolve(undefined);
    return this.answer.promise;
  }

  /** Makes the extension host fetch the list that holds this slot, with no message to the window. */
  fetchListOf(slot: Slot | undefined): void {
    this.answer.resolve(slot);
  }
}

export async function redrawsHaveEnded(view: vscode.TreeView<Slot | Probe>): Promise<void> {
  const probe = new Probe(view);
  await probe.waiting;
  probe.fetchListOf(undefined);
}
