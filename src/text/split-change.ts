/** Cuts a change of one file into consecutive pieces: git's first, so that the call's own can be taken back alone. */
import { type FileState, isSameState } from '../model/file-state';
import { type Certainty, type TextChange, withRestoredLines } from './brought-lines';
import { hasLines, stateAfterGit, type StateChange, statePartlyChanged } from './brought-state';

export interface ChangePiece extends StateChange {
  gitOperation?: string;
  /** The lines that it adds were in the file earlier, so the call put them back and did not write them. */
  restored?: boolean;
}

type Maker = Pick<ChangePiece, 'gitOperation' | 'restored'>;

export class ChangeSplitter {
  /** The state that the pieces so far lead to. */
  state: FileState;
  private readonly pieces: ChangePiece[] = [];

  constructor(private readonly whole: StateChange) {
    this.state = whole.before;
  }

  /** Takes out as much of git's change as took place. */
  takeGits(change: StateChange, certainty: Certainty, gitOperation: string): void {
    this.goTo(stateAfterGit(this.rest(), change, certainty), { gitOperation });
  }

  /** Takes out the part that `pick` chooses from what is left of the change. */
  takePart(pick: (rest: TextChange) => Buffer, maker: Maker): void {
    this.goTo(statePartlyChanged(this.rest(), pick), maker);
  }

  takeRestored(earlier: FileState): void {
    if (isSameState(this.state, this.whole.after)) return;
    if (earlier.kind === 'bytes' && hasLines(earlier) && !isSameState(earlier, this.state))
      this.takePart((rest) => withRestoredLines(rest, earlier.bytes), { restored: true });
  }

  /** Goes on to a state that the file is known to have had. `splitOnTheWay` takes out what was not the call's work. */
  passThrough(stop: FileState, splitOnTheWay: (splitter: ChangeSplitter) => void): void {
    const before = this.state;
    const splitter = new ChangeSplitter({ before, after: stop });
    splitOnTheWay(splitter);
    for (const { after: next, gitOperation, restored } of splitter.finish())
      this.goTo(next, { gitOperation, restored });
  }

  goTo(next: FileState, maker: Maker = {}): void {
    if (next === this.state || isSameState(next, this.state)) return;
    const last = this.pieces.at(-1);
    const continuesLast =
      last && last.gitOperation === maker.gitOperation && last.restored === maker.restored;
    if (!continuesLast) this.pieces.push({ before: this.state, after: next, ...maker });
    else if (isSameState(last.before, next)) this.pieces.pop();
    else last.after = next;
    this.state = next;
  }

  /** The pieces, of which the last holds whatever is left, as the call's own. */
  finish(): ChangePiece[] {
    this.goTo(this.whole.after);
    return this.pieces;
  }

  private rest(): StateChange {
    return { before: this.state, after: this.whole.after };
  }
}
