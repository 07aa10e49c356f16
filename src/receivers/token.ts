import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { codeOf, Refusal } from '../model/refusal';
import { makePrivateFolder, type Store } from '../store/paths';

/** The bearer token of the HTTP receiver, made on first use. */
export function tokenOf(store: Store): string {
  const file = store.token;
  if (!existsSync(file)) {
    makePrivateFolder(store.root);
    try {
      writeFileSync(file, randomBytes(32).toString('hex'), { flag: 'wx', mode: 0o600 });
    } catch (error) {
      // Another process created the token first, so we use that one.
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
  const token = readFileSync(file, 'utf8').trim();
  if (token === '') throw new Refusal(`${file} is empty. Delete it to get a new token.`);
  return token;
}

/** Reads the token each time, so that replacing it takes effect at once. */
export function bearsToken(store: Store, authorization = ''): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const [, offered = ''] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
  return timingSafeEqual(digest(offered), digest(tokenOf(store)));
}
