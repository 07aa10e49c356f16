// Where the editors and the browser are on this machine.

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached, findProgram, fromCondaForge, tryAptInstall } from './programs.mjs';
import { cache } from './project.mjs';

const CODE_SERVER_VERSION = '4.114.0';

/** The command that starts code-server, as an array. */
export function findCodeServer() {
  const folder = cached(`code-server-${CODE_SERVER_VERSION}`);
  // conda-forge's wrapper script splits arguments at spaces.
  if (folder)
    return [join(folder, 'bin', 'node'), join(folder, 'share', 'code-server', 'out', 'node', 'entry.js')];
  const own = findProgram('code-server');
  return own && [own];
}

export function provideCodeServer() {
  if (process.platform !== 'win32') fromCondaForge('code-server', CODE_SERVER_VERSION);
  return findCodeServer();
}

export function findChromium() {
  const onMac = ['Chromium', 'Google Chrome'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  );
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].map((name) => findProgram(name));
  return onPath.find(Boolean) ?? onMac.find(existsSync);
}

/** Gets code-server and Chromium if it can, and says whether both are there. */
export function provideBrowserEditor() {
  if (!provideCodeServer()) return false;
  if (!findChromium()) tryAptInstall('chromium');
  return findChromium() !== undefined;
}

export const hasDisplay = () =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** The executable of desktop VS Code. The `code` command would leave it running out of our reach. */
export function findDesktop() {
  const command = findProgram('code');
  const besideCommand = (name) => (command ? [join(dirname(realpathSync(command)), '..', name)] : []);
  const places = {
    linux: [...besideCommand('code'), '/usr/share/code/code', '/snap/code/current/usr/share/code/code'],
    darwin: ['Code', 'Electron'].map((name) => `/Applications/Visual Studio Code.app/Contents/MacOS/${name}`),
    win32: besideCommand('Code.exe'),
  };
  return places[process.platform]?.find(existsSync);
}

export async function downloadDesktop() {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  return downloadAndUnzipVSCode({ cachePath: join(cache, 'vscode') });
}
