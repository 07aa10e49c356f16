// Another agent, which speaks AHP.

import assert from 'node:assert/strict';
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { tokenOf } from '../../../../src/receivers/token';

/** One session's reports that a file was updated. A side is a part's members. */
export function producer(cwd, title) {
  const session = { id: randomUUID(), cwd };
  return (path, before, after, members = {}) => ({
    id: randomUUID(),
    source: 'urn:example:agent',
    type: 'file.changed',
    time: new Date().toISOString(),
    session,
    extensions: { 'dev.agent-lineage.session': { title } },
    changes: [
      {
        path,
        operation: 'update',
        agentCaused: true,
        before: { id: 'a', ...before },
        after: { id: 'b', ...after },
      },
    ],
    ...members,
  });
}

export const textPart = (text) => ({ kind: 'text', mediaType: 'text/plain', selection: 'body', text });

/** Listens on a free loopback port until it is released. */
export async function holdPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, release: () => once(server.close(), 'close') };
}

export function httpSender(store, port) {
  const post = (path, body, headers) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${tokenOf(store)}`, connection: 'close', ...headers },
    });
  return {
    async send(event) {
      const message = {
        jsonrpc: '2.0',
        method: 'hooks/observe',
        params: { protocolVersion: 'draft', event },
      };
      const response = await post('/ahp', JSON.stringify(message), { 'content-type': 'application/json' });
      assert.equal(response.status, 204, await response.text());
    },

    /** Returns the part that names the upload. */
    async uploadImage(bytes) {
      const headers = {
        'content-type': 'application/octet-stream',
        'ahp-content-sha256': hash('sha256', bytes),
      };
      const response = await post('/upload', bytes, headers);
      assert.equal(response.status, 201);
      const { ref } = await response.json();
      return { kind: 'attachment', mediaType: 'image/png', selection: 'body', body: { ref } };
    },
  };
}
