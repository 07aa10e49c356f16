import * as vscode from 'vscode';
import { messageOf, Refusal } from '../../model/refusal';
import { DEFAULT_SETTINGS, type Settings, updateSettings } from '../../store/settings';
import type { Host } from '../host';

const SECTION = 'agentLineage';
const MIRRORED = Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[];

/** The hook runs without the editor and reads only the store, so the user's settings are copied there. */
export function register(host: Host): void {
  const mirrorAll = (): void => {
    for (const name of MIRRORED) void host.attempt(() => mirror(host, name));
  };
  mirrorAll();
  host.own(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SECTION)) mirrorAll();
    }),
  );
}

/** All VS Code profiles share one store, so a profile removes a value from it only if that profile set it. */
async function mirror({ context, store }: Host, name: keyof Settings): Promise<void> {
  const value = vscode.workspace.getConfiguration(SECTION).inspect(name)?.globalValue;
  const setByProfileKey = `mirrored.${name}`;
  if (value === undefined && !context.globalState.get<boolean>(setByProfileKey)) return;
  try {
    updateSettings(store, { [name]: value });
  } catch (error) {
    throw new Refusal(`The setting ${SECTION}.${name} was not applied. ${messageOf(error)}`);
  }
  await context.globalState.update(setByProfileKey, value === undefined ? undefined : true);
}
