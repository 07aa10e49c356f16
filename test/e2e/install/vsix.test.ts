// test/e2e/window/packaged.test.ts installs the VSIX into a clean editor and records with it. This is about what it holds.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagedVsix } from '../../support/editor-page';
import { built, repository } from '../../support/repository';

/** The names in a zip file's central directory. */
function namesIn(zip: Buffer) {
  const end = zip.lastIndexOf('PK\x05\x06');
  let at = zip.readUInt32LE(end + 16);
  return Array.from({ length: zip.readUInt16LE(end + 10) }, () => {
    const [name, extra, comment] = [28, 30, 32].map((offset) => zip.readUInt16LE(at + offset));
    const found = zip.toString('utf8', at + 46, at + 46 + name);
    at += 46 + name + extra + comment;
    return found;
  });
}

describe('the VSIX', () => {
  const names = () =>
    namesIn(readFileSync(packagedVsix)).flatMap((name) => /^extension\/(.*)/.exec(name)?.[1] ?? []);

  it('holds only what runs or is shown', () => {
    const allowed =
      /^(package\.json|(readme|changelog)\.md|LICENSE\.txt|dist\/([\w-]+\.m?js|sqlite3\.wasm|prebuilds\/[\w-]+\.node|THIRD-PARTY-LICENSES\.txt)|schema\/[\w.-]+\.json|media\/[\w./-]+)$/;
    assert.deepEqual(
      names().filter((name) => !allowed.test(name)),
      [],
    );
  });

  it('holds every file that its manifest names', () => {
    const named = readFileSync(join(repository, 'package.json'), 'utf8').match(
      /(dist|media|schema)\/[\w./-]+/g,
    );
    assert.deepEqual(
      named.filter((name) => !names().includes(name)),
      [],
    );
  });

  it('holds every program and library that the build writes', () => {
    assert.deepEqual(
      readdirSync(built('.')).filter(
        (name) => /\.(m?js|wasm)$/.test(name) && !names().includes(`dist/${name}`),
      ),
      [],
    );
  });

  it('holds the licence of each package that it bundles', () => {
    assert.ok(names().includes('dist/THIRD-PARTY-LICENSES.txt'));
    const licences = readFileSync(built('THIRD-PARTY-LICENSES.txt'), 'utf8');
    // esbuild heads each module of a bundle that is not minified with its path.
    const code = ['extension.js', 'worker.js', 'cli.js']
      .map((name) => readFileSync(built(name), 'utf8'))
      .join('\n');
    const bundled = new Set(
      [...code.matchAll(/^\/\/ node_modules\/((@[^/]+\/)?[^/]+)\//gm)].map(([, name]) => name),
    );
    assert.ok(bundled.has('better-sqlite3'));
    assert.deepEqual(
      [...bundled, 'yaml', '@sqlite.org/sqlite-wasm'].filter(
        (name) => !new RegExp(`^${name} \\d`, 'm').test(licences),
      ),
      [],
    );
  });
});
