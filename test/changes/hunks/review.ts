/** A checkout in which the test keeps and undoes hunks, as the editor does. */
import { hunksToUndo } from '../../../src/model/hunk';
import { linesReplaced, withLinesReplaced } from '../../../src/text/replace-lines';
import { text } from '../desk';
import { Checkout } from '../fate/checkout';

export const wordsIn = (bytes) => Buffer.from(bytes).toString('latin1').trimEnd().replaceAll('\n', ' ');

export class Review extends Checkout {
  /** `unsaved` is what an editor holds. */
  async fileHunks(session, { name = 'f', unsaved = this.onDisk(name), ...key } = {}) {
    const { newestReceipt: receipt } = await this.row(session, name);
    const file = { path: this.file(name), contents: Buffer.from(unsaved, 'latin1') };
    return this.api.hunks({ session, receipt, onlyUnreviewed: true, ...key }, file);
  }

  async hunksOf(session, options = {}) {
    return (await this.fileHunks(session, options)).hunks;
  }

  /** Each hunk as `what was there>what is there`. */
  async hunks(session, options = {}) {
    const lines = (options.unsaved ?? this.onDisk(options.name ?? 'f')).split('\n');
    return (await this.hunksOf(session, options)).map(
      ({ start, end, before }) => `${wordsIn(before)}>${lines.slice(start, end).join(' ')}`,
    );
  }

  async keep(session, at, options = {}) {
    this.api.keepHunk({ session }, (await this.hunksOf(session, options))[at].lines);
  }

  async undoHunk(session, at, name = 'f') {
    const file = await this.fileHunks(session, { name });
    const [before, hunks] = [Buffer.from(this.onDisk(name), 'latin1'), hunksToUndo(file, [file.hunks[at]])];
    this.api.expectNothingMovedIn(file.key, linesReplaced(before, hunks));
    const after = withLinesReplaced(before, hunks);
    this.api.noteUndoByEdit(file, before, after);
    this.save(name, after);
    return this.onDisk(name);
  }

  async wordsAfterUndo(session, at) {
    return wordsIn(Buffer.from(await this.undoHunk(session, at), 'latin1'));
  }

  async waitingRoots(name = 'f') {
    await this.sync();
    return this.api
      .waitingKeys([this.file(name)], { limit: 50 })
      .map(({ session }) => this.nativeId(session));
  }
}

export async function reviewing(words) {
  const r = new Review();
  await r.edit('a', 'f', text(words));
  return r;
}
