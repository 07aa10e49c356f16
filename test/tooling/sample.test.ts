import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { recordSample } from '../../scripts/sample/record.mjs';
import { cliJson, runCli } from '../support/cli';
import { sandbox } from '../support/sandbox';

describe('the sample of `npm start`', () => {
  const box = sandbox();
  before(() => recordSample(box.project, box.env));

  it('has a root with nested subagents, and a fork', () => {
    const sessions = cliJson(box, ['sessions']);
    const titleOf = (id) => sessions.find((session) => session.id === id)?.title ?? null;
    const family = sessions.map(({ title, parent, forkedFrom }) => [
      title,
      titleOf(parent),
      titleOf(forkedFrom),
    ]);
    assert.deepEqual(family.sort(), [
      ['Add free shipping', null, null],
      ['Add tests', 'Fix the cart total', null],
      ['Count in cents', 'Fix the cart total', null],
      ['Fix the cart total', null, null],
      ['List codes', null, null],
      ['Spring prices', null, null],
      ['Student rate', null, null],
      ['Why cents?', null, 'Fix the cart total'],
      ['Write the fixtures', 'Add tests', null],
    ]);
  });

  it('gives each root its own files', () => {
    const filesOf = (id) =>
      cliJson(box, ['files', id])
        .files.map(({ path, status }) => `${basename(path)} ${status}`)
        .sort();
    assert.deepEqual(filesOf('sample-root'), [
      'cart.js modified',
      'cart.test.js modified',
      'carts.js added',
      'discounts.js modified',
      'money.js added',
      'round.js deleted',
    ]);
    assert.deepEqual(filesOf('sample-running'), ['README.md modified', 'shipping.js added']);
    assert.deepEqual(filesOf('sample-fork'), []);
  });

  it('has waiting, committed and overwritten work', () => {
    const fatesOf = (name) => [
      ...new Set(cliJson(box, ['files', `sample-${name}`]).files.map(({ fate }) => fate)),
    ];
    assert.deepEqual(['root', 'running', 'committed', 'docs', 'overwritten'].flatMap(fatesOf), [
      'pending',
      'pending',
      'committed',
      'committed',
      'overwritten',
    ]);
  });

  it('leaves on disk what was recorded last', () => {
    const { bytes } = runCli(box, ['show', 'sample-root', 'src/discounts.js', '--after']);
    assert.deepEqual(bytes, readFileSync(join(box.project, 'src', 'discounts.js')));
  });
});
