/** Turns recorded sides and file states into texts, and keeps the last few: one change's `after` is the next one's `before`. */
import type { FileState, Known, Side } from '../../model/file-state';
import { type ReadContent, sideOf, stateOfSide } from '../../model/side';
import { RecentCache } from '../recent-cache';
import { fileText, type FileText } from './file-text';

const TEXTS_KEPT = 8;

export class RecentTexts {
  private readonly texts = new RecentCache<FileText>(TEXTS_KEPT);

  constructor(private readonly read: ReadContent) {}

  ofSide(name: string, side: Known<Side>): FileText {
    return this.kept(name, side, () => stateOfSide(side, this.read));
  }

  /** A file that is on the disk or in git spares reading the same bytes from the ledger. */
  ofState(name: string, state: Known<FileState>): FileText {
    return this.kept(name, sideOf(state), () => state);
  }

  private kept(name: string, side: Known<Side>, stateOf: () => Known<FileState>): FileText {
    if (side.kind === 'absent') return fileText(name, side);
    return this.texts.get(`${side.hash} ${side.mode ?? 'file'} ${name}`, () =>
      fileText(name, stateOf(), side.hash),
    );
  }
}
