import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { listRejected } from '../../src/ledger/record/rejected';
import { MAX_MESSAGE_BYTES, MAX_UPLOAD_BYTES } from '../../src/protocol/limits';
import { listen, tokenOf } from '../../src/receivers/http';
import { readHookFaults } from '../../src/store/hook-log';
import { listEntries } from '../../src/store/inbox';
import { readUpload } from '../../src/store/uploads';
import { Story } from '../ledger/story';
import { event, fileChanged, intercept, observe } from '../protocol/examples';
import { sandbox } from '../support/sandbox';
import { inboxText, listening, sha256 } from './sending';

const valid = observe(fileChanged({}, { id: 'e0' }));
const asked = intercept(event('tool.before'));
const otherVersion = (message) => ({ ...message, params: { ...message.params, protocolVersion: '0.1' } });
const ask = (method) => ({ jsonrpc: '2.0', id: 7, method, params: { protocolVersion: 'draft' } });

describe('the HTTP receiver', () => {
  let store, server;
  beforeEach(async () => {
    ({ store } = sandbox());
    server = await listening(store);
  });

  it('has an event in the inbox when it acknowledges it, with an empty body', async () => {
    const { status, text } = await server.post(valid, { 'content-type': 'Application/JSON; charset=utf-8' });
    assert.deepEqual([status, text, JSON.parse(inboxText(store))], [204, '', valid]);
  });

  it('records an intercept and answers with no effects', async () => {
    const { status, headers, json } = await server.post(asked);
    assert.deepEqual([status, headers['content-type']], [200, 'application/json']);
    assert.deepEqual(json, { jsonrpc: '2.0', id: 'e1', result: { protocolVersion: 'draft', effects: [] } });
    assert.match(inboxText(store), /tool\.before/);
  });

  it('takes a bare event, and a pretty-printed message with a BOM and CRLF', async () => {
    const saved = `\uFEFF${JSON.stringify(valid, null, 2).replaceAll('\n', '\r\n')}\r\n`;
    for (const body of [saved, fileChanged()]) assert.equal((await server.post(body)).status, 204);
    assert.equal(inboxText(store), `${JSON.stringify(valid)}\n${JSON.stringify(fileChanged())}\n`);
  });

  const refused: [string, unknown, status: number, error?: [id: unknown, code: number]][] = [
    ['what is not JSON', '{"jsonrpc":', 400, [null, -32700]],
    ['an empty body', '', 400, [null, -32700]],
    ['two messages', `${JSON.stringify(valid)}\n${JSON.stringify(valid)}`, 400, [null, -32700]],
    ['a batch', [valid], 400, [null, -32600]],
    ['what is not JSON-RPC', { hello: 1 }, 400, [null, -32600]],
    ['a notification of an unknown method', { ...valid, method: 'hooks/other' }, 400],
    ['a request of an unknown method', ask('hooks/other'), 200, [7, -32601]],
    ['a request for capabilities', ask('hooks/capabilities'), 200, [7, -32601]],
    ['a request for configuration', ask('hooks/configuration'), 200, [7, -32601]],
    ['a notification of another version', otherVersion(valid), 400],
    ['a request of another version', otherVersion(asked), 200, ['e1', -32001]],
    ['an invalid notification', observe(fileChanged({ opertion: 'x' })), 400],
    ['an intercept of what can only be observed', intercept(fileChanged()), 200, ['e1', -32602]],
  ];
  for (const [name, body, status, error] of refused) {
    it(`refuses ${name}`, async () => {
      const { json, ...reply } = await server.post(body);
      assert.deepEqual([reply.status, json && [json.id, json.error.code]], [status, error ?? '']);
      assert.ok(listEntries(store).every(({ channel }) => channel === 'rejected'));
    });
  }

  const guards: [string, object, number][] = [
    ['no token', { authorization: undefined }, 401],
    ['a wrong token', { authorization: 'Bearer wrong' }, 401],
    ['an empty token', { authorization: 'Bearer ' }, 401],
    ['a foreign Host', { host: 'example.test' }, 403],
    ['a Host that only starts like ours', { host: 'localhost.example.test' }, 403],
    ['a foreign Origin', { origin: 'https://example.test' }, 403],
    ['the Origin of another local port', { origin: 'http://127.0.0.1:1' }, 403],
    ['a null Origin', { origin: 'null' }, 403],
  ];
  for (const [name, headers, status] of guards) {
    it(`stores nothing from a request with ${name}`, async () => {
      assert.equal((await server.post(valid, headers)).status, status);
      assert.equal((await server.upload(Buffer.from('x'), headers)).status, status);
      assert.deepEqual(readdirSync(store.root), ['token']);
    });
  }

  it('serves only POST, JSON and its two routes', async () => {
    const { status, headers } = await server.send('/ahp', '', {}, 'GET');
    assert.deepEqual([status, headers.allow], [405, 'POST']);
    assert.equal((await server.send('/other', valid)).status, 404);
    assert.equal((await server.post(valid, { 'content-type': 'text/plain' })).status, 415);
    assert.equal((await server.post(valid, { 'content-encoding': 'gzip' })).status, 415);
    assert.equal((await server.send('/ahp?from=test', valid, { host: 'localhost:8080' })).status, 204);
  });

  it('keeps its token private, and takes a new one when that is deleted', async () => {
    const old = tokenOf(store);
    if (process.platform !== 'win32') assert.equal(statSync(store.token).mode & 0o777, 0o600);
    rmSync(store.token);
    assert.equal((await server.post(valid, { authorization: `Bearer ${old}` })).status, 401);
    assert.equal((await server.post(valid)).status, 204);
    writeFileSync(store.token, '\n');
    await assert.rejects(listen(store, 0), /is empty/);
  });

  it('listens on loopback, says when its port is taken, and gives it up', async () => {
    const { hostname, port } = new URL(server.url);
    assert.equal(hostname, '127.0.0.1');
    await assert.rejects(listen(store, Number(port)), { code: 'EADDRINUSE' });
    await server.post(valid);
    await server.close();
    await (await listen(store, Number(port))).close();
  });

  it('acknowledges nothing that it could not store', async () => {
    writeFileSync(store.inbox, '');
    writeFileSync(store.uploads, '');
    assert.equal((await server.post(valid)).status, 500);
    assert.equal((await server.post(asked)).json.error.code, -32004);
    assert.equal((await server.upload(Buffer.from('x'))).status, 500);
    assert.equal(readHookFaults(store).length, 3);
  });

  it('confirms an upload with its ref, size and hash', async () => {
    for (const bytes of [Buffer.from([0, 255, 13, 10]), Buffer.alloc(0)]) {
      const { status, json } = await server.upload(bytes);
      assert.deepEqual([status, json], [201, { ref: json.ref, size: bytes.length, sha256: sha256(bytes) }]);
      assert.deepEqual(readUpload(store, json.ref), bytes);
    }
  });

  it('refuses an upload with a wrong hash or framing', async () => {
    for (const headers of [
      { 'ahp-content-sha256': sha256('other') },
      { 'ahp-content-sha256': undefined },
      { 'transfer-encoding': 'chunked' },
      { 'content-type': 'image/png' },
      { 'content-encoding': 'gzip' },
    ]) {
      assert.equal((await server.upload(Buffer.from('x'), headers)).status, 400);
    }
    assert.deepEqual(readdirSync(store.root), ['token']);
  });

  it('refuses a declared length past its limit before the body comes', async () => {
    for (const [path, type, length] of [
      ['/ahp', 'application/json', 2 * MAX_MESSAGE_BYTES],
      ['/upload', 'application/octet-stream', MAX_UPLOAD_BYTES + 1],
    ]) {
      const { sending, reply } = server.open(path, { 'content-type': type, 'content-length': length });
      sending.flushHeaders();
      const { status, text } = await reply;
      assert.equal(status, 413);
      assert.match(text, /limit of (64|32) MiB/);
    }
  });

  it('asks for the body when the sender waits to be asked', async () => {
    const { sending, reply } = server.open('/ahp', { expect: '100-continue' });
    sending.on('continue', () => sending.end(JSON.stringify(valid)));
    assert.equal((await reply).status, 204);
  });

  it('goes on after a sender hangs up in the middle', async () => {
    const { sending, reply } = server.open('/ahp', { expect: '100-continue' });
    sending.on('continue', () => sending.write('{"jsonrpc"', () => sending.destroy()));
    await assert.rejects(reply);
    assert.equal((await server.post(valid)).status, 204);
    assert.equal(listEntries(store).length, 1);
  });

  it('leaves each refusal for the ledger, also where the text alone would pass', async () => {
    const s = new Story();
    const { post } = await listening(s.box.store);
    const named = (path) => JSON.stringify(observe(s.edit('a', path, '1', '2')));
    await post(Buffer.from(named('café'), 'latin1'));
    await post(named('a|b').replace('|', '\n'));
    await post(observe(fileChanged({ opertion: 'x' })));
    await post(observe(event('task.change.after', { task: { id: 'k', operation: 'update', change: {} } })));
    await s.api.sync();
    assert.deepEqual(
      listRejected(s.context.ledger).map(({ problems }) => problems[0].rule),
      ['no-op-task', 'unknown-key', 'invalid-json', 'not-utf8'],
    );
    assert.deepEqual([s.api.sessions(), listEntries(s.box.store)], [[], []]);
  });
});
