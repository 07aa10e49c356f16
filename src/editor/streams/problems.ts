import * as vscode from 'vscode';
import type { Position } from '../../protocol/locate';
import type { Problem } from '../../protocol/problem';

/** The Problems panel shows at most this many problems of one file. */
export const MOST_PROBLEMS = 1000;

export type LocatedProblem = Problem & Partial<Position>;

/** What found a problem. Only an import can find that a message contradicts events recorded earlier. */
type FoundBy = 'validation' | 'import';

/** Counts all of a stream's problems, and keeps the first `MOST_PROBLEMS`. */
export class FoundProblems {
  readonly problems: LocatedProblem[] = [];
  count = 0;

  add(problems: readonly LocatedProblem[]): void {
    this.count += problems.length;
    this.problems.push(...problems.slice(0, MOST_PROBLEMS - this.problems.length));
  }
}

/** The diagnostics of event streams. A problem that both validation and import find is shown once, on its token. */
export class StreamProblems {
  private readonly collection = vscode.languages.createDiagnosticCollection('agentLineage');
  private readonly found = new Map<string, Partial<Record<FoundBy, LocatedProblem[]>>>();

  show(uri: vscode.Uri, foundBy: FoundBy, problems: LocatedProblem[]): void {
    const found = { ...this.found.get(uri.toString()), [foundBy]: problems };
    this.found.set(uri.toString(), found);
    const keyOf = ({ line, rule, pointer }: LocatedProblem): string => `${line} ${rule} ${pointer}`;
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

function diagnosticOf({
  line,
  column = 1,
  length = 2 ** 30,
  rule,
  message,
}: LocatedProblem): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, column - 1, line - 1, column - 1 + length);
  return Object.assign(new vscode.Diagnostic(range, message), { source: 'AHP', code: rule });
}
