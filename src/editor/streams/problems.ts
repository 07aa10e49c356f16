import * as vscode from 'vscode';
import type { Position } from '../../protocol/locate';
import type { Problem } from '../../protocol/problem';

/** The Problems panel shows no more than this of one file. */
export const MOST_PROBLEMS = 1000;

export type Marked = Problem & Partial<Position>;

/** An import finds what validation cannot: disagreement with events that were recorded earlier. */
type Finder = 'validation' | 'import';

/** Counts all of a stream's problems, and keeps the first. */
export class Found {
  readonly problems: Marked[] = [];
  count = 0;

  add(problems: readonly Marked[]): void {
    this.count += problems.length;
    this.problems.push(...problems.slice(0, MOST_PROBLEMS - this.problems.length));
  }
}

/** The diagnostics of event streams. A problem that both find is shown once, on its token. */
export class StreamProblems {
  private readonly collection = vscode.languages.createDiagnosticCollection('agentLineage');
  private readonly found = new Map<string, Partial<Record<Finder, Marked[]>>>();

  show(uri: vscode.Uri, finder: Finder, problems: Marked[]): void {
    const found = { ...this.found.get(uri.toString()), [finder]: problems };
    this.found.set(uri.toString(), found);
    const keyOf = ({ line, rule, pointer }: Marked): string => `${line} ${rule} ${pointer}`;
    const { validation = [], import: imported = [] } = found;
    const validated = new Set(validation.map(keyOf));
    const all = [...validation, ...imported.filter((problem) => !validated.has(keyOf(problem)))];
    this.collection.set(uri, all.map(diagnosticOf));
  }

  clear(uri: vscode.Uri): void {
    if (this.found.delete(uri.toString())) this.collection.delete(uri);
  }

  dispose(): void {
    this.collection.dispose();
  }
}

function diagnosticOf({ line, column = 1, length = 2 ** 30, rule, message }: Marked): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, column - 1, line - 1, column - 1 + length);
  return Object.assign(new vscode.Diagnostic(range, message), { source: 'AHP', code: rule });
}
