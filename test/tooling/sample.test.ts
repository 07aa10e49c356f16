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
      ['Add tests', 'Fix the checkout total', null],
      ['Count in cents', 'Fix the checkout total', null],
      ['Fix the checkout total', null, null],
      ['Try rounding discounts up', null, 'Fix the checkout total'],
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
    assert.deepEqual(filesOf('sample-fork'), ['README.md modified', 'discounts.js modified']);
  });

  it('leaves on disk what was recorded last', () => {
    const { bytes } = runCli(box, ['show', 'sample-fork', 'src/discounts.js', '--after']);
    assert.deepEqual(bytes, readFileSync(join(box.project, 'src', 'discounts.js')));
  });
});
