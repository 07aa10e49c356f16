import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ESLint } from 'eslint';
import { ROWS } from '../../scripts/lint/direction.mjs';
import { repository } from '../support/repository';

// Most of the files do not exist, so there are no types to check them with.
const eslint = new ESLint({
  cwd: repository,
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  ruleFilter: ({ ruleId }) => ruleId === 'no-restricted-imports' || ruleId.startsWith('layout/'),
});

async function brokenRules(file, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${file}.ts` });
  return [...new Set(messages.map(({ ruleId }) => ruleId))];
}

const importing = (name) => `import { x } from '${name}';`;

describe('what a part must not know', () => {
  const places = {
    extension: { refused: ['better-sqlite3'], allowed: ['vscode', './editor/views'] },
    'editor/x': {
      refused: ['better-sqlite3', '../ledger/x', '../hook/x', '../cli/x'],
      allowed: ['vscode', '../service/x', './history/x'],
    },
    'cli/x': {
      refused: ['vscode', 'better-sqlite3', '../editor/x', '../ledger/x'],
      allowed: ['../service/x'],
    },
    'protocol/x': {
      refused: ['node:fs', 'fs/promises', '../ledger', '../editor/x', '../store/x'],
      allowed: ['ajv'],
    },
    'agents/one/x': {
      refused: ['../../ledger/x', '../../editor/x', '../other/x'],
      allowed: ['../../capture/x', './y', '../kit/x', '../setup/x'],
    },
    'agents/kit/x': { refused: ['../one/x'], allowed: ['./y'] },
    'agents/x': { refused: ['./one/x'], allowed: ['./registry', './kit/x'] },
    'capture/x': {
      refused: ['../agents/x', '../store/open-calls', '../model/open-call'],
      allowed: ['node:fs', '../store/paths'],
    },
    'ledger/x': { refused: ['vscode', '../editor/x', '../agents/x'], allowed: ['better-sqlite3'] },
    'changes/x': { refused: ['vscode', '../editor/x'], allowed: ['../ledger/x'] },
    'receivers/x': { refused: ['../editor/x', '../ledger/x'], allowed: ['../protocol/x'] },
    'service/x': { refused: ['../editor/x'], allowed: ['../ledger/x'] },
    'hook/x': {
      refused: ['../ledger/x', 'ajv', '../protocol/validate', '../recorder/upkeep/x'],
      allowed: ['../protocol/extensions', '../protocol/limits', '../recorder/x'],
    },
    'recorder/x': {
      refused: ['../ledger/x', './upkeep/x', '../protocol/validate'],
      allowed: ['../capture/x'],
    },
    'recorder/upkeep/x': { refused: ['../../changes/x'], allowed: ['../../ledger/x'] },
    'store/x': {
      refused: ['../protocol/limits', '../ledger/x', '../agents/x'],
      allowed: ['./paths', '../model/refusal'],
    },
    'text/x': { refused: ['node:fs', 'node:child_process'], allowed: ['../model/x', 'node:zlib'] },
    'model/x': { refused: ['node:fs', '../text/x', '../protocol/events'], allowed: ['node:path'] },
  };

  for (const [file, { refused, allowed }] of Object.entries(places)) {
    it(`keeps ${refused.join(', ')} out of ${file}`, async () => {
      for (const name of refused) {
        const rule = name.startsWith('.') ? 'layout/direction' : 'no-restricted-imports';
        assert.deepEqual(await brokenRules(file, importing(name)), [rule], name);
      }
      for (const name of allowed) assert.deepEqual(await brokenRules(file, importing(name)), [], name);
    });
  }

  it("keeps each agent's folder from the recorder and the hook, which know only the registry", async () => {
    for (const file of ['recorder/x', 'hook/x']) {
      assert.deepEqual(await brokenRules(file, importing('../agents/one/x')), ['layout/direction'], file);
      for (const name of ['../agents/registry', '../agents/kit/x'])
        assert.deepEqual(await brokenRules(file, importing(name)), [], name);
    }
    assert.deepEqual(await brokenRules('agents/registry', importing('./one/agent')), []);
  });

  it("lets the hook use the protocol's types", async () => {
    assert.deepEqual(await brokenRules('hook/x', "import type { X } from '../protocol/events';"), []);
  });
});

describe('the layout of src/', () => {
  const FORMS = [
    importing,
    (name) => `import type { X } from '${name}';`,
    (name) => `export { x } from '${name}';`,
    (name) => `export const x = () => require('${name}');`,
    (name) => `export const x = () => import('${name}');`,
  ];

  it('refuses every import that points up the table, however it is written', async () => {
    for (const [row, places] of ROWS.entries()) {
      for (const above of ROWS.slice(0, row).flat()) {
        for (const place of places)
          assert.deepEqual(await brokenRules(`${place}/x`, importing(`../${above}/x`)), ['layout/direction']);
      }
    }
    for (const form of FORMS)
      assert.deepEqual(await brokenRules('ledger/x', form('../changes/x')), ['layout/direction'], form(''));
  });

  it('refuses a folder that is in no row', async () => {
    assert.deepEqual(await brokenRules('helpers/x', importing('../model/x')), ['layout/direction']);
    assert.deepEqual(await brokenRules('cli/x', importing('../helpers/x')), ['layout/direction']);
  });

  it('refuses an import that closes a circle, also through other files', async () => {
    // merge imports lines, which imports common-lines.
    for (const form of FORMS)
      assert.deepEqual(
        await brokenRules('text/common-lines', form('./merge')),
        ['layout/no-circles'],
        form(''),
      );
    assert.deepEqual(await brokenRules('text/common-lines', importing('./quantities')), []);
  });

  it('has at most 24 files in a folder, as has test/', () => {
    const files = ['src', 'test']
      .flatMap((top) => readdirSync(join(repository, top), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile());
    const crowded = [...Map.groupBy(files, (file) => relative(repository, file.parentPath))]
      .filter(([, inside]) => inside.length > 24)
      .map(([folder]) => folder);
    assert.deepEqual(crowded, []);
  });
});
