/** Keeps a connection on the file that is the ledger now, and sets a damaged one aside. */
import type Sqlite from 'better-sqlite3';
import { existsSync, rmSync, statSync } from 'node:fs';
import { messageOf, Refusal } from '../../model/refusal';
import { makePrivateFolder, type Store } from '../../store/paths';
import { describeSetAside, isHalfSetAside, setAside } from '../../store/set-aside';
import { connectTo, formatOf, prepareForUse } from './connection';
import { explained, isDamage, LedgerUnavailable } from './failures';

export class LedgerFile {
  /** What the user has not been told yet. */
  readonly notices: string[] = [];
  connection!: Sqlite.Database;
  private inode: bigint | undefined;

  constructor(
    readonly store: Store,
    private readonly now: () => number,
    private readonly migrations: readonly string[],
  ) {
    this.withFiles(() => this.open());
  }

  /** False once any process has set it aside, or the user has removed it. */
  isCurrent(): boolean {
    return this.inode !== undefined && this.inode === this.inodeOnDisk();
  }

  /** A later version may have migrated it since it was opened. */
  expectKnownFormat(): void {
    if (formatOf(this.connection) > this.migrations.length) {
      throw new LedgerUnavailable(
        `A later version of Agent Lineage has upgraded ${this.store.ledger}. ` +
          'Update this one and reload its window. New events wait in the inbox.',
      );
    }
  }

  /** Of several processes that meet the same damage, the first moves the file and the others only follow. */
  reopen(damage?: unknown): void {
    this.withFiles(() => {
      if (damage !== undefined && this.isCurrent()) this.moveAside(messageOf(damage));
      this.connection.close();
      this.open();
    });
  }

  close(): void {
    let lock: Sqlite.Database | undefined;
    try {
      if (this.isCurrent()) lock = this.lock();
    } catch {
      // Where the lock cannot be had, nobody is moving the files either.
    }
    this.connection.close();
    lock?.close();
  }

  private open(): void {
    this.inode = undefined;
    if (isHalfSetAside(this.store)) this.noteMove('found earlier');
    try {
      this.connect();
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.moveAside(messageOf(error));
      this.connect();
    }
    this.inode = this.inodeOnDisk();
  }

  /** A damaged file stays open for `moveAside`. */
  private connect(): void {
    if (!existsSync(this.store.ledger)) rmSync(this.store.ledgerMade, { force: true });
    this.connection = connectTo(this.store.ledger);
    try {
      prepareForUse(this.connection, this.store, this.migrations);
    } catch (error) {
      if (!isDamage(error)) this.connection.close();
      throw error;
    }
  }

  private moveAside(damage: string): void {
    this.inode = undefined;
    // Closing writes the WAL into a database that is still in its place. But Windows moves no open file.
    if (process.platform === 'win32') this.connection.close();
    try {
      this.noteMove(damage);
    } finally {
      this.connection.close();
    }
  }

  private noteMove(damage: string): void {
    const opening = `The ledger was damaged (${damage})`;
    try {
      this.notices.push(`${opening} and ${describeSetAside(setAside(this.store, this.now()))}`);
    } catch (error) {
      throw new LedgerUnavailable(
        `${opening} and cannot be set aside: ${messageOf(error)}. Close the other windows that use it. ` +
          'New events wait in the inbox.',
        { cause: error },
      );
    }
  }

  private withFiles(work: () => void): void {
    try {
      makePrivateFolder(this.store.root);
      const lock = this.lock();
      try {
        work();
      } finally {
        lock.close();
      }
    } catch (error) {
      throw explained(this.store, error);
    }
  }

  /**
   * SQLite finds and deletes a WAL by name, so opening or closing during a move could pair one ledger with the
   * other's WAL. The lock is an empty database, because the system frees its locks when their process is killed.
   */
  private lock(): Sqlite.Database {
    const path = this.store.ledgerLock;
    const lock = connectTo(path);
    try {
      return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      lock.close();
      throw isDamage(error) ? new Refusal(`${path} should be empty. Delete it.`) : error;
    }
  }

  private inodeOnDisk(): bigint | undefined {
    return statSync(this.store.ledger, { bigint: true, throwIfNoEntry: false })?.ino;
  }
}
