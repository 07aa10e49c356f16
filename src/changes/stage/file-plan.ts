/** What is planned for one file, as the planners of lines and of whole files both give it. */
import type { RootName } from '../../model/fate';
import type { LeftOut, TakenFile } from '../../model/stage';
import type { NamedState } from './staged-version';

/** One file's versions, all as git would store them. */
export interface Versions {
  head: NamedState;
  /** `head` with the taken changes. */
  toCommit: NamedState;
  index: NamedState;
  /** `index` with the taken changes. */
  toStage: NamedState;
  onDisk: NamedState;
}

export type Take = { file: TakenFile } & (
  | { kind: 'lines'; versions: Versions; isIgnored: boolean; changes: string[] }
  /** Git reads these working files itself. */
  | { kind: 'whole'; names: string[] }
);

export interface FilePlan {
  takes: Take[];
  leftOut: LeftOut[];
}

export const NOTHING: FilePlan = { takes: [], leftOut: [] };

/** For what is never taken unasked. */
export const skipped = (path: string, reason: string): LeftOut => ({
  path,
  reason,
  isFailure: false,
  needs: [],
});

export const failed = (path: string, reason: string, needs: RootName[] = []): LeftOut => ({
  path,
  reason,
  isFailure: true,
  needs,
});

export const leaving = (...leftOut: LeftOut[]): FilePlan => ({ takes: [], leftOut });

export const titlesOf = (roots: readonly RootName[]): string =>
  roots.map(({ title }) => `"${title}"`).join(' and ');

export const ONLY_IF_NAMED = 'It goes in only if you name this file';
