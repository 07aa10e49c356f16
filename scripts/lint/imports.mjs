// What a source file imports from the project, for the rules in this folder.

import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import { root } from '../lib/project.mjs';

/** Such as `ledger/record/lineage`. */
export const nameInSource = (file) =>
  relative(join(root, 'src'), file).replaceAll(sep, '/').replace(/\.ts$/, '');

/** Every import of our own code in `text`: static ones, those of types, `import()` and `require()`. */
export function importsIn(file, text) {
  const { importedFiles } = ts.preProcessFile(text, true, true);
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith('.') && !fileName.endsWith('.json'))
    .map(({ fileName, pos }) => ({ target: sourceFileAt(resolve(dirname(file), fileName)), position: pos }));
}

function sourceFileAt(path) {
  const index = join(path, 'index.ts');
  return existsSync(index) ? index : `${path}.ts`;
}

/** An ESLint rule that reports each import for which `problemOf` returns a message. */
export function importRule(problemOf) {
  return {
    meta: { type: 'problem' },
    create: ({ filename, sourceCode, report }) => ({
      Program() {
        for (const { target, position } of importsIn(filename, sourceCode.text)) {
          const isTypeOnly = sourceCode.getNodeByRangeIndex(position)?.parent.importKind === 'type';
          const message = problemOf({ file: filename, target, isTypeOnly });
          if (message) report({ loc: sourceCode.getLocFromIndex(position), message });
        }
      },
    }),
  };
}
