import type { Allowance } from './allowance';
import type { FolderRules } from './area';
import type { DiskFile } from './disk-file';
import type { SecretFiles } from './secret-copies';

/** What the areas of one comparison share. */
export interface FolderComparison {
  rules: FolderRules;
  since: number;
  allowance: Allowance;
  /**
   * The paths compared so far. A folder that became a repository during the call is visited twice: as part of its old
   * area, and as a new repository.
   */
  compared: Set<string>;
  /** The stats of each path that the call touched. A file that was clean in git has none from before the call. */
  stats: Map<string, { before?: DiskFile; after?: DiskFile }>;
  /** Every secret file seen during the comparison, changed or not, so that copies of them can be recognised. */
  secrets: SecretFiles;
  gaps: string[];
  /** The commits that were made during the call, by the top of their checkout. */
  commits: Map<string, string[]>;
}
