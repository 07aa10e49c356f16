import { exportPatch, type Patch } from '../changes/export-patch';
import type { StoreContext } from '../ledger/database/store-context';
import type { Selection } from '../model/scope';

export interface ExportApi {
  /** If the lineage worked in several checkouts, the patch is for the one that holds the path `near`. */
  patch(selection: Selection, near: string): Patch;
}

export function exportApi({ ledger }: StoreContext): ExportApi {
  return { patch: (selection, near) => ledger.read(() => exportPatch(ledger, selection, near)) };
}
