// A real git checkout, in which the person and recorded sessions work.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GIT } from '../../../support/git-identity';
import type { Recording } from './recording';

export class Checkout {
  /** Commits these files on `main`. */
  constructor(
    readonly top: string,
    files: Record<string, string | Buffer>,
  ) {
    mkdirSync(top, { recursive: true });
    this.git('init', '--initial-branch=main');
    for (const [name, contents] of Object.entries(files)) this.write(name, contents);
    this.commit();
  }

  git(...args: string[]): string {
    return execFileSync('git', args, {
      cwd: this.top,
      env: { ...process.env, ...GIT },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  read = (name: string) => readFileSync(join(this.top, name), 'utf8');

  write(name: string, contents: string | Buffer) {
    mkdirSync(dirname(join(this.top, name)), { recursive: true });
    writeFileSync(join(this.top, name), contents);
  }

  /** Commits these files, or all, and returns the short hash. */
  commit(...names: string[]): string {
    this.git('add', '--all', '--', ...names);
    this.git('commit', '--allow-empty', '--message=Work');
    return this.git('rev-parse', 'HEAD').slice(0, 7);
  }

  /** The session replaces what the file holds now. Null removes it. */
  edit(session: Recording, name: string, after: string | Buffer | null) {
    const path = join(this.top, name);
    const changes = [{ path, before: existsSync(path) ? readFileSync(path) : null, after }];
    session.call({ tool: 'Edit', changes, checkouts: [this.seen()] });
  }

  commitBy(session: Recording): string {
    const hash = this.commit();
    const checkouts = [{ ...this.seen(), commits: [this.git('rev-parse', 'HEAD')] }];
    session.call({ tool: 'Bash', command: 'git commit', checkouts });
    return hash;
  }

  private seen() {
    const top = realpathSync(this.top);
    return { top, repository: join(top, '.git'), branch: this.git('branch', '--show-current') };
  }
}
