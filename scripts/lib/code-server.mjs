import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findCodeServer } from './editors.mjs';
import { spawnTree, stopTree } from './process-tree.mjs';
import { writeProfile } from './profile.mjs';

/**
 * Starts code-server on a free loopback port, with its profile in the folder `profile`.
 * With no `password` it lets in anyone on this machine. `trust` turns workspace trust on.
 */
export async function startCodeServer({ profile, folder, env, settings, vsix, password, trust = false }) {
  const command = findCodeServer();
  if (!command) throw new Error('code-server is not installed. Run: npm run test:editor');
  const [program, ...args] = command;

  const config = join(profile, 'code-server.yaml');
  args.push(...writeProfile(profile, settings), '--config', config);
  // JSON is YAML too.
  const access = password ? { auth: 'password', password } : { auth: 'none' };
  writeFileSync(config, JSON.stringify(access), { mode: 0o600 });

  // These would override the port and the password, or hand the folder to an editor that is already open.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^(PORT|(HASHED_)?PASSWORD|(VSCODE|CODE_SERVER)_.*)$/.test(name),
  );
  const options = { cwd: profile, env: { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: '{}' } };
  if (vsix) await promisify(execFile)(program, [...args, '--install-extension', vsix], options);

  args.push('--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy');
  if (!trust) args.push('--disable-workspace-trust');
  const child = spawnTree(program, [...args, folder], options);

  let log = '';
  const origin = await new Promise((resolve, reject) => {
    const onOutput = (text) => {
      log = (log + text).slice(-20_000);
      const [, address] = /HTTP server listening on (http:\/\/[\d.]+:\d+)\//.exec(log) ?? [];
      if (address) resolve(address);
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput);
    child.once('error', reject).once('close', () => reject(new Error(`code-server did not start:\n${log}`)));
  });
  return { origin, child, log: () => log, stop: () => stopTree(child) };
}
