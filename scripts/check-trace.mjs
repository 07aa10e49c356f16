// Checks what `trace` prints for the sample project against Agent Trace's own schema, in place.
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readJson, root } from './lib/project.mjs';
import { scratch } from './lib/scratch.mjs';
import { commitAll, recordSample } from './sample/record.mjs';

const [schema] = process.argv.slice(2);
if (!schema) {
  console.error('Usage: node scripts/run.mjs trace-schema <schema file>');
  process.exit(2);
}
const isValid = addFormats(new Ajv({ allErrors: true })).compile(readJson(schema));

const { dir, env } = scratch();
const cwd = recordSample(join(dir, 'project'), env);
commitAll(cwd, env, 'Everything', new Date().toISOString());
const output = (program, args) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8' }).trim().split('\n');
const commits = output('git', ['rev-list', 'HEAD']);
const records = output(process.execPath, [join(root, 'dist', 'cli.js'), 'trace', ...commits]).map((line) =>
  JSON.parse(line),
);

const valid = records.filter((record) => {
  if (isValid(record)) return true;
  console.error(`${record.vcs?.revision}: ${JSON.stringify(isValid.errors)}`);
  return false;
});
const conversations = valid.flatMap(({ files }) => files.flatMap((file) => file.conversations));
console.log(
  `${valid.length} of ${commits.length} trace records are valid, with ${conversations.length} conversations.`,
);
// Records without lines, or without a subagent, would leave most of the schema untried.
process.exitCode = valid.length === commits.length && conversations.some(({ related }) => related) ? 0 : 1;
