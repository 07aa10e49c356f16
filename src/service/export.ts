import { exportPatch, type Patch, type PatchPart } from '../changes/export-patch';
import type { Fates } from '../changes/fate/fates';
import type { Selection } from '../model/scope';

export interface ExportApi {
  /** If the lineage worked in several checkouts, the patch is for the one that holds the path `near`. */
  patch(selection: Selection, near: string, part?: PatchPart): Patch;
}

export function exportApi(fates: Fates): ExportApi {
  return {
    patch: (selection, near, part = 'recorded') =>
      fates.readFreshly(() => exportPatch(fates, selection, near, part)),
  };
}
