import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type * as vscode from 'vscode';

/** The open folders under every name an agent may know them by: as opened, and with symlinks resolved. */
export class Workspace {
  private constructor(
    private readonly folders: readonly { name: string; path: string }[],
    private readonly multiRoot: boolean,
  ) {}

  static async of(folders: readonly vscode.WorkspaceFolder[] = []): Promise<Workspace> {
    const open = folders.filter(({ uri }) => uri.scheme === 'file');
    const named = await Promise.all(
      open.map(async ({ name, uri: { fsPath } }) => {
        const real = await realpath(fsPath).catch(() => fsPath);
        return [...new Set([fsPath, real])].map((path) => ({ name, path }));
      }),
    );
    return new Workspace(named.flat(), open.length > 1);
  }

  /** Undefined in a window with no folder, which shows every workspace. */
  get paths(): string[] | undefined {
    return this.folders.length > 0 ? this.folders.map(({ path }) => path) : undefined;
  }

  /** A path as short as the workspace allows; one outside it stays absolute. */
  shorten(path: string): string {
    for (const folder of this.folders) {
      const inner = relative(folder.path, path);
      if (!isAbsolute(path) || isAbsolute(inner) || inner.split(sep)[0] === '..') continue;
      return this.multiRoot ? join(folder.name, inner) : inner;
    }
    return path;
  }

  /** A file's name, and its folder, which is empty at the top of the workspace. */
  split(path: string): { name: string; folder: string } {
    const folder = dirname(this.shorten(path));
    return { name: basename(path), folder: folder === '.' ? '' : folder };
  }
}
