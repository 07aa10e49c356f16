import { exportPatch, type Patch } from '../changes/export-patch';
import type { StoreContext } from '../ledger/database/store-context';
import type { Selection } from '../model/scope';

export interface ExportApi {
  /** A lineage that worked in several checkouts gives the patch for the one that holds `near`. */
  patch(selection: Selection, near: string): Patch;
}

export function exportApi({ ledger }: StoreContext): ExportApi {
  return { patch: (selection, near) => ledger.read(() => exportPatch(ledger, selection, near)) };
}
