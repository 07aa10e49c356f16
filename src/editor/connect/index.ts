import * as vscode from 'vscode';
import {
  connect,
  connectionOf,
  type Connector,
  CONNECTORS,
  disconnect,
  type Machine,
  refreshHook,
} from '../../agents/connectors';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, logFailure } from '../notify';
import { dotted } from '../plain-text';

/** Connecting needs no ledger, so it works when SQLite does not. */
export function register(host: Host, ledger: LiveLedger): void {
  const machine: Machine = {
    home: host.home,
    env: process.env,
    platform: process.platform,
    store: host.store,
    runtime: process.execPath,
    bundles: host.context.asAbsolutePath('dist'),
  };

  function updateWelcome(): void {
    try {
      const connected = CONNECTORS.some(({ name }) => connectionOf(name, machine).state === 'connected');
      host.setContext('connected', connected);
    } catch (error) {
      logFailure(host.log, error);
    }
  }

  function agentCommand(command: string, question: string, act: (name: string) => string[]): void {
    host.command(command, async (argument?: unknown) => {
      // From a view's menu, the argument is a row.
      const name = typeof argument === 'string' ? argument : await pickAgent(machine, question);
      if (name === undefined) return;
      const outcome = act(name).join(' ');
      host.log.info(outcome);
      inform(outcome);
      updateWelcome();
    });
  }

  agentCommand('connect', 'Which agent should be recorded?', (name) => {
    const { changed, file, notes } = connect(name, machine);
    const outcome = changed ? `is connected through ${file}` : 'is already connected';
    return [`${titleOf(name)} ${outcome}.`, ...notes];
  });
  agentCommand('disconnect', 'Which agent should no longer be recorded?', (name) => {
    const { changed, notes } = disconnect(name, machine);
    const outcome = changed ? 'is disconnected. What was recorded stays' : 'was not connected';
    return [`${titleOf(name)} ${outcome}.`, ...notes];
  });

  // The command line and other windows connect too.
  host.own(ledger.onDidChange(updateWelcome), vscode.window.onDidChangeWindowState(updateWelcome));
  void host.attempt(() => refreshHook(machine));
  updateWelcome();
}

function titleOf(name: Connector['name']): string {
  return CONNECTORS.find((connector) => connector.name === name)?.title ?? name;
}

async function pickAgent(machine: Machine, placeHolder: string): Promise<string | undefined> {
  const choices = CONNECTORS.map(({ name, title }) => {
    const { state, installed } = connectionOf(name, machine);
    return { name, label: title, description: dotted(state, !installed && 'not found on this machine') };
  });
  return (await vscode.window.showQuickPick(choices, { placeHolder }))?.name;
}
