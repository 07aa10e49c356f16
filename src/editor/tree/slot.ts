import type { Row } from './row';

/**
 * The element that the editor holds for one row. A refresh makes new rows, and puts each into the slot that has its
 * key, so the editor's element stays the same.
 */
export class Slot {
  /** Undefined until the editor has asked for them. */
  children: Slot[] | undefined;
  /** The children, while they are being read. */
  loading: Promise<Slot[]> | undefined;
  isCollapsed = false;

  constructor(
    readonly parent: Slot | undefined,
    public row: Row,
    /** What the editor shows, for comparing. Undefined if the user has changed that by a tick. */
    public appearance: string | undefined,
  ) {}
}
