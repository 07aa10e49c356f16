// The built command line's `status` with 200 changed files of 10,000, against git and against a longer past.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { built } from '../../test/support/repository';
import { sandbox } from '../../test/support/sandbox';
import { type Figure, ms, progress } from './report';
import { sourcePath, writeSourceTree } from './source-files';
import { fileChanged, message, writeLines } from './stream';
import { medians, run, timed } from './timing';

const FILES = 10_000;
const CHANGED = 200;
const EDITS_PER_SESSION = 100;

const changedFiles = Array.from({ length: CHANGED }, (_, at) => sourcePath(at * (FILES / CHANGED)));

/** A repository whose every commit but the first changes one file. The files end as `writeSourceTree` wrote them. */
function repositoryWith(commits: number) {
  progress(`making a repository with ${commits} commits`);
  const box = sandbox();
  const git = (args: string[], input?: string) => run('git', args, { cwd: box.project, env: box.env, input });
  writeSourceTree(box.project, FILES);
  git(['init', '-q']);
  // Git would otherwise pack in the background, during the measurement.
  git(['config', 'gc.auto', '0']);
  git(['add', '-A']);
  git(['commit', '-qm', 'Start']);
  const branch = git(['symbolic-ref', 'HEAD']).trim();
  const stream = Array.from({ length: commits }, (_, at) => {
    const name = sourcePath(((at >> 1) * 37) % FILES);
    const text = readFileSync(join(box.project, name), 'utf8') + (at % 2 === 0 ? `// tried ${at}\n` : '');
    const header = `commit ${branch}\ncommitter A <a@example.com> now\ndata 0\n${at === 0 ? `from ${branch}^0\n` : ''}`;
    return `${header}M 100644 inline ${name.replaceAll('\\', '/')}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  });
  git(['fast-import', '--quiet', '--date-format=now'], stream.join(''));
  git(['gc', '-q']);
  return box;
}

/**
 * Each file has the same number of receipts, which lead up to what is committed. The changed files then get an edit by
 * one of five sessions, and every other one of them a line of the person's too. `status` reads no contents of the other
 * files, so theirs are short.
 */
function* receipts(project: string, count: number): Generator<string> {
  const rounds = count / FILES;
  const isChanged = (file: number) => file % (FILES / CHANGED) === 0;
  const texts = Array.from({ length: FILES }, (_, file) =>
    isChanged(file) ? readFileSync(join(project, sourcePath(file)), 'utf8') : `${file}\n`,
  );
  const version = (file: number, round: number) =>
    (round === rounds ? '' : `// draft ${round}\n`) + texts[file];
  const start = Date.now() - 3_600_000;
  let number = 0;
  const edit = (session: string, name: string, before: string, after: string) =>
    message(number++, { id: session, cwd: project }, start, fileChanged(name, before, after));
  for (let round = 0; round < rounds; round++)
    for (let file = 0; file < FILES; file++)
      yield edit(
        `past-${Math.floor(number / EDITS_PER_SESSION)}`,
        sourcePath(file),
        version(file, round),
        version(file, round + 1),
      );
  for (const [at, name] of changedFiles.entries()) {
    const before = readFileSync(join(project, name), 'utf8');
    yield edit(`live-${at % 5}`, name, before, `${before}// by a session ${at}\n`);
  }
}

function statusWith(commits: number, receiptCount: number) {
  const box = repositoryWith(commits);
  const options = { cwd: box.project, env: box.env };
  const cli = (...args: string[]) => run(process.execPath, [built('cli.js'), ...args], options);
  progress(`importing ${receiptCount} receipts`);
  cli('import', writeLines(join(box.dir, 'stream'), receipts(box.project, receiptCount)));
  for (const [at, name] of changedFiles.entries())
    appendFileSync(
      join(box.project, name),
      `// by a session ${at}\n${at % 2 === 0 ? '// by the person\n' : ''}`,
    );
  run('git', ['status'], options);

  // A status that named no owner would be fast too.
  const { files } = JSON.parse(cli('status', '--json'));
  const sum = (count) => files.reduce((total, file) => total + count(file), 0);
  assert.deepEqual(
    [sum(({ owners }) => owners[0].added), sum(({ unowned }) => unowned.added)],
    [CHANGED, CHANGED / 2],
  );
  const diff = "require('child_process').execFileSync('git', ['diff', 'HEAD'])";
  return {
    status: () => timed(() => cli('status')),
    diff: () => timed(() => run(process.execPath, ['-e', diff], options)),
  };
}

export function benchStatus(): Figure[] {
  const [usual, manyCommits, manyReceipts] = [
    statusWith(200, 10_000),
    statusWith(20_000, 10_000),
    statusWith(200, 1_000_000),
  ];
  const times = medians(15, {
    git: usual.diff,
    usual: usual.status,
    commits: manyCommits.status,
    receipts: manyReceipts.status,
  });
  const figure = (what: string, time: number, baseline: number, atMost: number): Figure => ({
    what,
    ratio: time / baseline,
    atMost,
    from: `${ms(time)} / ${ms(baseline)}`,
  });
  return [
    figure('Status, against git diff HEAD', times.usual, times.git, 4),
    figure('Status, 1,000,000 receipts against 10,000', times.receipts, times.usual, 1.5),
    figure('Status, 20,000 commits against 200', times.commits, times.usual, 1.5),
  ];
}
