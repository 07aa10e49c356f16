import * as vscode from 'vscode';
import { homedir } from 'node:os';
import { locateStore, type Store } from '../store/paths';
import { reportFailure } from './notify';

/** What every feature needs from the window it runs in. */
export class Host {
  readonly log = vscode.window.createOutputChannel('Agent Lineage', { log: true });
  readonly home = homedir();
  readonly store: Store = locateStore(process.env, this.home);

  constructor(readonly context: vscode.ExtensionContext) {
    this.own(this.log);
    this.command('showLog', () => this.log.show());
  }

  /** Disposes of these when the extension stops. */
  own(...disposables: { dispose(): unknown }[]): void {
    this.context.subscriptions.push(...disposables);
  }

  /** Registers `agentLineage.<name>`. Whatever the command throws becomes one notification and a line in the log. */
  command(name: string, run: (...args: never[]) => unknown): void {
    this.own(
      vscode.commands.registerCommand(`agentLineage.${name}`, (...args: never[]) =>
        this.attempt(() => run(...args)),
      ),
    );
  }

  async attempt<Result>(work: () => Result): Promise<Awaited<Result> | undefined> {
    try {
      return await work();
    } catch (error) {
      reportFailure(this.log, error);
      return undefined;
    }
  }

  /** Sets `agentLineage.<name>` for the `when` clauses in package.json. */
  setContext(name: string, value: string | boolean): void {
    void vscode.commands.executeCommand('setContext', `agentLineage.${name}`, value);
  }
}
