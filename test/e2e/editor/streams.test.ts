import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliver } from '../../../src/store/inbox';
import { eventually } from './support/eventually';
import { holdPort, httpSender, producer, textPart } from './support/producer';
import {
  access,
  bytesAt,
  closeTabs,
  configure,
  files,
  markupOf,
  onlyTab,
  project,
  run,
  wordsOf,
} from './support/window';

const update = (report, members?) =>
  JSON.stringify(report('s.txt', textPart('a\n'), textPart('b\n'), members));
const misspelt = (report) => update(report).replace('"operation"', '"opertion"');

function streamFile(name, contents) {
  const path = join(project(), name);
  writeFileSync(path, contents);
  return vscode.Uri.file(path);
}

const problemsIn = (uri) => vscode.languages.getDiagnostics(uri).filter(({ source }) => source === 'AHP');
const placesIn = (uri) => problemsIn(uri).map(({ range, code }) => `${range.start.line + 1} ${code}`);

describe('event streams', () => {
  beforeEach(closeTabs);

  it('are checked as they are typed, on the exact token', async () => {
    const report = producer(project(), 'é😀');
    const uri = streamFile('live.ahp.jsonl', `\ufeff${misspelt(report)}\r\n\r\n${misspelt(report)}`);
    const { document } = await vscode.window.showTextDocument(uri);
    const expectTokens = (tokens) =>
      eventually(() =>
        assert.deepEqual(
          problemsIn(uri).map(({ range }) => `${range.start.line} ${document.getText(range)}`),
          tokens,
        ),
      );
    await expectTokens(['0 "opertion"', '2 "opertion"']);
    assert.match(problemsIn(uri)[0].message, /did you mean "operation"\?/);

    const fix = new vscode.WorkspaceEdit();
    fix.replace(uri, problemsIn(uri)[0].range, '"operation"');
    await vscode.workspace.applyEdit(fix);
    await expectTokens(['2 "opertion"']);
    await document.save();
  });

  it('are validated under any name, and nothing is stored', async () => {
    const report = producer(project(), 'Only checked');
    const good = streamFile('good.json', JSON.stringify(JSON.parse(update(report)), null, 2));
    assert.equal(await run('agentLineage.validateStream', good), 'good.json: 1 message, no problems.');
    const bad = streamFile('bad.jsonl', `${update(report)}\n${misspelt(report)}\n`);
    await vscode.window.showTextDocument(bad);
    assert.equal(await run('agentLineage.validateStream'), 'bad.jsonl: 2 messages, 1 problem.');
    assert.deepEqual(placesIn(bad), ['2 unknown-key']);
    const wide = streamFile('wide.jsonl', Buffer.from(`\ufeff${update(report)}\n`, 'utf16le'));
    await run('agentLineage.validateStream', wide);
    assert.match(problemsIn(wide)[0].message, /UTF-16/);
    await run('agentLineage.refresh');
    assert.equal(await files.lists('Only checked'), false);
  });

  it('list only the first problems of a hopeless file', async () => {
    const uri = streamFile('noise.jsonl', 'noise\n'.repeat(1500));
    assert.match(
      await run('agentLineage.validateStream', uri),
      /1500 problems\. The first 1000 problems are listed/,
    );
    assert.equal(problemsIn(uri).length, 1000);
  });

  it('are imported once, with the invalid lines marked', async () => {
    const report = producer(project(), 'From a file');
    const uri = streamFile('in.jsonl', `${update(report)}\n${misspelt(report)}\n`);
    assert.equal(await run('agentLineage.importStream', uri), 'in.jsonl: Recorded 1 event, 1 invalid.');
    assert.deepEqual(placesIn(uri), ['2 unknown-key']);
    await files.expectRows(['From a file'], ['s.txt | undone · +1 −1 | modified']);
    assert.equal(
      await run('agentLineage.importStream', uri),
      'in.jsonl: Recorded 0 events, 1 already recorded, 1 invalid.',
    );
    await run('agentLineage.validateStream', uri);
    assert.deepEqual(placesIn(uri), ['2 unknown-key']);
  });
});

describe('rejected live events', () => {
  it('are counted, shown with their problems, and cleared', async () => {
    const { host, streams } = await access();
    deliver(host.store, 'received', [misspelt(producer(project(), 'Typo')), '<b>not JSON']);
    await eventually(() => assert.equal(streams.rejected.text, '$(warning) 2 rejected events'));
    await run(streams.rejected.command);
    assert.match(
      await wordsOf('rejected'),
      /did you mean "operation"\? unknown-key · \/changes\/0\/opertion/,
    );
    assert.match(await markupOf('rejected'), /<mark>&#34;opertion&#34;<\/mark>/);
    assert.doesNotMatch(await markupOf('rejected'), /<b>not/);

    await run('agentLineage.clearRejected');
    await eventually(async () => {
      assert.deepEqual(
        [streams.rejected.text, await wordsOf('rejected')],
        ['', 'Rejected events There are none.'],
      );
    });
  });
});

describe('the HTTP receiver', () => {
  beforeEach(closeTabs);
  afterEach(async () => {
    await configure('httpReceiver.enabled', undefined);
    await configure('httpReceiver.port', undefined);
  });

  it('takes over a port once it is free, shows an uploaded image in the diff, and stops', async () => {
    const { host, streams } = await access();
    const expectState = (kind) => eventually(() => assert.equal(streams.receiver.state.kind, kind));
    await expectState('off');
    const { port, release } = await holdPort();
    await configure('httpReceiver.port', port);
    await configure('httpReceiver.enabled', true);
    await expectState('waiting');
    await release();
    await expectState('listening');

    const { send, uploadImage } = httpSender(host.store, port);
    const icon = readFileSync(host.context.asAbsolutePath('media/icon.png'));
    const images = [icon, Buffer.concat([icon, Buffer.of(0)])];
    const event = producer(project(), 'Painter')('up.png', ...(await Promise.all(images.map(uploadImage))));
    await send(event);
    const { command } = await files.rowAt('Painter', 'up.png');
    assert.equal(command.command, 'vscode.diff');
    assert.deepEqual(await Promise.all(command.arguments.slice(0, 2).map(bytesAt)), images);
    await files.click('Painter', 'up.png');
    assert.equal((await onlyTab()).label, 'up.png (binary · Painter)');

    await configure('httpReceiver.enabled', false);
    await expectState('off');
    await assert.rejects(send(event), /fetch failed/);
  });
});
