// Compiles schema/ into src/protocol/generated/, so that no program pays for compiling at start-up.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import addFormats from 'ajv-formats';
import Ajv2020, { _ } from 'ajv/dist/2020.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { transformSync } from 'esbuild';

const script = fileURLToPath(import.meta.url);
const schemaFolder = join(dirname(script), '..', 'schema');
const outputFolder = join(dirname(script), '..', 'src', 'protocol', 'generated');

export function generate() {
  const schemas = Object.fromEntries(
    readdirSync(schemaFolder)
      .filter((file) => file.endsWith('.schema.json'))
      .sort()
      .map((file) => [
        file.replace('.schema.json', ''),
        JSON.parse(readFileSync(join(schemaFolder, file), 'utf8')),
      ]),
  );
  const lists = {
    EVENT_TYPES: schemas.event.$defs.type.enum,
    INTERCEPTABLE_TYPES: schemas.capabilities.$defs.interceptableType.enum,
    METHODS: schemas.message.then.properties.method.enum,
  };
  const entries = entryPoints(schemas, lists.METHODS);

  mkdirSync(outputFolder, { recursive: true });
  writeIfChanged('first-error.js', compile(schemas, entries, { allErrors: false }));
  writeIfChanged('all-errors.js', compile(schemas, entries, { allErrors: true }));
  writeIfChanged('validators.js', indexModule(lists));
  writeIfChanged('validators.d.ts', declarations(lists, entries));
}

/** One validator for each event type and method, so that the caller dispatches by a lookup. */
function entryPoints(schemas, methods) {
  const definition = (schema, name) => `${schema.$id}#/$defs/${name}`;
  const families = Object.values(schemas).filter((schema) => schema.properties?.type?.enum);
  return Object.fromEntries([
    ...families.flatMap((family) =>
      family.properties.type.enum.map((type) => [type, definition(family, type)]),
    ),
    ...methods.map((method) => [method, definition(schemas.message, method.replace('/', '.'))]),
    ['envelope', definition(schemas['task-workspace-event'], 'envelope')],
    ['call', definition(schemas.message, 'call')],
    ['response', definition(schemas.message, 'response')],
    ['session-extension', schemas['session-extension'].$id],
    ['capture-extension', schemas['capture-extension'].$id],
  ]);
}

function compile(schemas, entries, { allErrors }) {
  const ajv = new Ajv2020({
    allErrors,
    verbose: true,
    messages: false,
    inlineRefs: false,
    loopRequired: 2,
    loopEnum: 6,
    allowUnionTypes: true,
    strictTypes: true,
    // No length or pattern in schema/ depends on code points, and counting them costs a pass over each string.
    unicode: false,
    unicodeRegExp: false,
    logger: false,
    code: { source: true },
  });
  addFormats(ajv, ['uri', 'date-time']);
  // ajv compares every pair of items. All our unique lists hold strings, for which a Set is linear.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    code: (context) => context.fail(_`new Set(${context.data}).size < ${context.data}.length`),
  });
  for (const schema of Object.values(schemas)) ajv.addSchema(schema, undefined, undefined, false);
  return transformSync(standaloneCode(ajv, entries), { minify: true, format: 'cjs' }).code;
}

function indexModule(lists) {
  return [
    ...Object.entries(lists).map(([name, list]) => `exports.${name} = ${JSON.stringify(list)};`),
    `exports.firstError = require('./first-error.js');`,
    `exports.loadAllErrors = () => require('./all-errors.js');`,
    '',
  ].join('\n');
}

function declarations(lists, entries) {
  const names = Object.keys(entries).map((name) => JSON.stringify(name));
  return [
    `import type { ValidateFunction } from 'ajv';`,
    ...Object.entries(lists).map(([name, list]) => `export const ${name}: readonly ${JSON.stringify(list)};`),
    `export type SchemaName = ${names.join(' | ')};`,
    'export const firstError: Record<SchemaName, ValidateFunction>;',
    'export function loadAllErrors(): Record<SchemaName, ValidateFunction>;',
    '',
  ].join('\n');
}

/** A build or test running at the same time never sees half a file. */
function writeIfChanged(name, text) {
  const path = join(outputFolder, name);
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, text);
  renameSync(temporary, path);
}

if (process.argv[1] === script) generate();
