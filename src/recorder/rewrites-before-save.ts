import { realPathOf } from '../capture/real-path';
import { isInside } from '../model/paths';
import { listEditedFiles, readEditedFile } from '../store/edited-files';
import type { Store } from '../store/paths';
import { readSettings } from '../store/settings';
import { recordReport } from './record-report';

/**
 * Call it before the person writes these files or folders in the editor. It records what the user's hooks have
 * rewritten there so far, and ends those watches, so that the person's write is not taken for a rewrite.
 */
export function endRewriteWatches(store: Store, names: string[], now: Date): void {
  const edited = listEditedFiles(store).flatMap((name) => readEditedFile(store, name) ?? []);
  const places = edited.length === 0 ? [] : names.map((name) => realPathOf(name));
  for (const { call, path } of edited) {
    if (!places.some((place) => isInside(path, place))) continue;
    recordReport(
      {
        ...call.reporter,
        harness: { name: 'editor', version: 'unknown' },
        signals: [{ type: 'check-rewrites', path }],
      },
      { store, settings: readSettings(store), env: {}, now: () => now, timeLeft: () => Infinity },
    );
  }
}
