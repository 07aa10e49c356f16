import assert from 'node:assert/strict';
import { ESLint } from 'eslint';
import { repository } from '../support/repository';

describe('what a part must not know', () => {
  // The files do not exist, so there are no types to check them with.
  const eslint = new ESLint({
    cwd: repository,
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId === 'no-restricted-imports',
  });

  async function brokenRules(file, code) {
    const [{ messages }] = await eslint.lintText(code, { filePath: `src/${file}.ts` });
    return [...new Set(messages.map(({ ruleId }) => ruleId))];
  }

  const places = {
    extension: { refused: ['better-sqlite3'], allowed: ['vscode', './editor/views'] },
    'editor/x': { refused: ['better-sqlite3'], allowed: ['vscode', '../ledger/x'] },
    'cli/x': { refused: ['vscode', 'better-sqlite3', '../editor/x'], allowed: ['../ledger/x'] },
    'protocol/x': { refused: ['node:fs', 'fs/promises', '../ledger', '../editor/x'], allowed: ['ajv'] },
    'agents/one/x': { refused: ['../../ledger/x', '../../editor/x'], allowed: ['../../capture/x'] },
    'capture/x': { refused: ['../agents/x'], allowed: ['node:fs', '../store/paths'] },
    'inbox/x': { refused: ['../protocol/x', '../ledger/x', '../agents/x'], allowed: ['../store/paths'] },
    'ledger/x': { refused: ['vscode', '../editor/x', '../agents/x'], allowed: ['better-sqlite3'] },
    'review/x': { refused: ['vscode', '../editor/x'], allowed: ['../ledger/x'] },
    'receivers/x': { refused: ['../editor/x'], allowed: ['../protocol/x'] },
    'service/x': { refused: ['../editor/x'], allowed: ['../ledger/x'] },
    'hook/x': {
      refused: ['../ledger/x', 'ajv', '../protocol', '../protocol/validate'],
      allowed: ['../protocol/extensions', '../protocol/limits'],
    },
    'store/x': { refused: ['../inbox/x', '../protocol/limits'], allowed: ['./paths', '../refusal'] },
  };

  for (const [file, { refused, allowed }] of Object.entries(places)) {
    it(`keeps ${refused.join(', ')} out of ${file}`, async () => {
      for (const name of refused) {
        assert.deepEqual(
          await brokenRules(file, `import { x } from '${name}';`),
          ['no-restricted-imports'],
          name,
        );
      }
      for (const name of allowed) {
        assert.deepEqual(await brokenRules(file, `import { x } from '${name}';`), [], name);
      }
    });
  }

  it("lets the hook use the protocol's types", async () => {
    assert.deepEqual(await brokenRules('hook/x', "import type { X } from '../protocol/events';"), []);
  });
});
