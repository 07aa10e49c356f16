import assert from 'node:assert/strict';
import { isInside, nameWithin, pathWithin } from '../../src/model/paths';

describe('a path and a folder', () => {
  const cases: [folder: string, path: string, inside: boolean, within?: string, name?: string][] = [
    ['/work', '/work/src/a', true, 'src/a', 'src/a'],
    ['/work', '/work', true, ''],
    ['/work', '/work2/a', false],
    ['/work', '/work/..a', true, '..a', '..a'],
    ['/work/src', '/work/a', false],
    ['/', '/a', true, 'a', 'a'],
    ['/work', '/WORK/a', false],
    ['/work', '/work/a\\b', true, 'a\\b', 'a\\b'],
    ['C:\\work', 'C:\\work\\src\\a', true, 'src\\a', 'src/a'],
    ['C:\\work', 'D:\\work\\a', false],
    ['C:\\', 'C:\\a', true, 'a', 'a'],
    ['\\\\host\\share', '\\\\host\\share\\a', true, 'a', 'a'],
    // Only `isInside` needs both in one spelling.
    ['c:\\Work', 'C:\\work\\a', false, 'a', 'a'],
    ['/work/src/..', '/work/a', false, 'a', 'a'],
    // Neither is resolved against this process's own folder.
    [process.cwd(), 'a', false],
    ['/', 'C:\\work\\a', false],
  ];
  for (const [index, [folder, path, inside, within, name]] of cases.entries()) {
    it(`${index + 1}: ${path} is ${within === undefined ? 'outside' : 'inside'} its folder`, () => {
      assert.deepEqual(
        [isInside(path, folder), pathWithin(folder, path), nameWithin(folder, path)],
        [inside, within, name],
      );
    });
  }
});
