import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Relative imports that lead into one of these folders of src/. */
const parts = (...names) => ({
  regex: `^(\\.\\.?/)+(src/)?(${names.join('|')})(/|$)`,
  message: 'This part must not know that one: see docs/architecture.md.',
});

const vscode = { regex: '^vscode$', message: 'Only src/editor and src/extension.ts know the editor.' };
const sqlite = { regex: '^(better-sqlite3(/|$)|node:sqlite$)', message: 'All SQL is in src/ledger.' };
const disk = { regex: '^(node:)?fs(/|$)', message: 'The protocol does not know the disk.' };
const ajv = { regex: '^ajv', message: 'The hook does not load the validator.' };
const validator = {
  regex: '^(\\.\\./)+protocol(?!/(extensions|limits)$)(/|$)',
  allowTypeImports: true,
  message: 'The hook does not load the validator: import only types, `extensions` or `limits`.',
};
const anyPart = { regex: '^\\.\\./(?!refusal$)', message: 'Every part uses the store, so it uses none.' };

const headless = [vscode, sqlite, parts('editor')];

/** What each place must not know. A later row replaces the first, so each is complete. */
const MUST_NOT_KNOW = {
  'src/**': headless,
  'src/extension.ts': [sqlite],
  'src/editor/**': [sqlite],
  'src/protocol/**': [...headless, disk, parts('ledger')],
  'src/agents/**': [...headless, parts('ledger')],
  'src/capture/**': [...headless, parts('agents', 'ledger')],
  'src/inbox/**': [...headless, parts('protocol', 'ledger', 'agents')],
  'src/receivers/**': [...headless, parts('ledger', 'service')],
  'src/ledger/**': [vscode, parts('editor', 'agents')],
  'src/hook/**': [...headless, parts('ledger'), ajv, validator],
  'src/store/**': [vscode, sqlite, anyPart],
};

export default defineConfig(
  globalIgnores(['dist/', '.cache/', 'src/protocol/generated/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ExpressionStatement > CallExpression[callee.object.name="fc"][callee.property.name="assert"]',
          message: 'Await it: otherwise the test passes whatever the property finds.',
        },
      ],
    },
  },
  Object.entries(MUST_NOT_KNOW).map(([place, patterns]) => ({
    files: [place],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  })),
);
