import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { type HookSettings, readSettingsRegistration } from '../../../src/agents/setup/settings-registration';
import { search } from '../../support/properties';
import { machineWith } from './machine';

const handler = { command: 'ours', timeout: 5 };
const settingsFor = (layout): HookSettings => ({
  layout,
  subscriptions: [{ event: 'Before', matcher: 'Edit' }, { event: 'After' }],
  handler,
  isOurs: (command) => command === 'ours',
});

const theirs = fc.record({ command: fc.constantFrom('theirs', '} ] "ours"') });
const entry = fc.oneof(theirs, fc.record({ hooks: fc.array(theirs, { maxLength: 2 }) }));
const hooks = fc.dictionary(fc.constantFrom('Before', 'After', 'Other'), fc.array(entry, { maxLength: 2 }), {
  maxKeys: 3,
});
const anything = fc.jsonValue({ maxDepth: 2, stringUnit: 'grapheme' });
const settings = fc.record({ first: anything, hooks, last: anything }, { requiredKeys: [] });
const gaps = fc.array(fc.constantFrom('', ' ', '\n', '\r\n', '\n  ', '\n\n\t'), { minLength: 1 });

/** JSON with the given gaps, in turn, around its punctuation. */
function spaced(value, spaces) {
  let turn = 0;
  const gap = () => spaces[turn++ % spaces.length];
  return JSON.stringify(value).replace(/"(?:\\.|[^"\\])*"|[[\]{},:]/g, (token) => gap() + token + gap());
}

describe('settings edits', () => {
  it('only append our entries, and give back the bytes of any file', async () => {
    const { store, file, text, json } = machineWith('');
    const layouts = fc.constantFrom('grouped', 'flat');
    await fc.assert(
      fc.property(settings, gaps, fc.constantFrom('', '\uFEFF'), layouts, (value, spaces, bom, layout) => {
        const original = bom + spaced(value, spaces);
        writeFileSync(file, original);
        const expected = json();
        expected.hooks ??= {};
        const body = layout === 'flat' ? handler : { hooks: [handler] };
        (expected.hooks.Before ??= []).push({ matcher: 'Edit', ...body });
        (expected.hooks.After ??= []).push(body);

        const read = () => readSettingsRegistration(file, store, settingsFor(layout));
        assert.equal(read().add(), true);
        assert.deepEqual(json(), expected);
        assert.equal(read().add(), false);
        assert.equal(read().remove(), true);
        assert.equal(text(), original);
      }),
      search({ seed: 16, numRuns: 200 }),
    );
  });

  it('start a new file from its skeleton, and take that back too', () => {
    const { store, file, text, json } = machineWith('');
    const read = () =>
      readSettingsRegistration(file, store, { ...settingsFor('flat'), skeleton: { version: 1 } });
    read().add();
    assert.equal(json().version, 1);
    read().remove();
    assert.equal(text(), '');
  });
});
