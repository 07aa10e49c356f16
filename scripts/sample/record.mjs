import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../lib/project.mjs';
import { PROJECT } from './project.mjs';
import { Recording } from './recording.mjs';
import { playStory } from './story.mjs';

/** Writes the sample project into `folder`, and imports its recording into the store that `env` leads to. */
export function recordSample(folder, env) {
  const recording = new Recording(folder, PROJECT);
  playStory(recording);
  for (const [name, content] of recording.files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const input = recording.toStream(Date.now());
  execFileSync(process.execPath, [join(root, 'dist', 'cli.js'), 'import', '-'], {
    env,
    input,
    stdio: 'pipe',
  });
  return folder;
}
