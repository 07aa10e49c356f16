/** The process that an agent waits for while its payload is recorded. The work may be done in the resident recorder. */
export interface Caller {
  /** The hook's process, or the agent's own when a plugin hands the payload over. */
  pid: number;
  parent: number;
  /** Relative paths start here. */
  folder: string;
  /** Present if the payload went through a request in the store. */
  request?: {
    /** Exists until the payload is recorded or given up. No other request has this path meanwhile. */
    file: string;
    /** Empty at the first attempt. What an attempt appends to it, the next one finds if that attempt is killed. */
    journal: string;
  };
}
