import * as vscode from 'vscode';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathWithin } from '../model/paths';

interface Folder {
  name: string;
  path: string;
  /** The path under which the folder was opened. `path` is either this or its real path. */
  opened: string;
}

/** The open folders under every name an agent may know them by: as opened, and with symlinks resolved. */
export class Workspace {
  private constructor(
    private readonly folders: readonly Folder[],
    private readonly multiRoot: boolean,
  ) {}

  static current(): Promise<Workspace> {
    return Workspace.of(vscode.workspace.workspaceFolders);
  }

  static async of(folders: readonly vscode.WorkspaceFolder[] = []): Promise<Workspace> {
    const open = folders.filter(({ uri }) => uri.scheme === 'file');
    const named = await Promise.all(
      open.map(async ({ name, uri: { fsPath } }) => {
        const real = await realpath(fsPath).catch(() => fsPath);
        return [...new Set([fsPath, real])].map((path) => ({ name, path, opened: fsPath }));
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
    const place = this.locate(path);
    if (!place) return path;
    return this.multiRoot ? join(place.folder.name, place.inner) : place.inner;
  }

  /** The path as the Explorer lists it: below the folder as it was opened, with symlinks unresolved. */
  asOpened(path: string): string {
    const place = this.locate(path);
    return place ? join(place.folder.opened, place.inner) : path;
  }

  /** A file's name, and its folder, which is empty at the top of the workspace. */
  split(path: string): { name: string; folder: string } {
    const folder = dirname(this.shorten(path));
    return { name: basename(path), folder: folder === '.' ? '' : folder };
  }

  private locate(path: string): { folder: Folder; inner: string } | undefined {
    for (const folder of this.folders) {
      const inner = pathWithin(folder.path, path);
      if (inner !== undefined) return { folder, inner };
    }
    return undefined;
  }
}
