import assert from 'node:assert/strict';
import { soon, VIEW } from './page';

/** Each row as far as it can be read: the characters that fit, and then its badge. */
export function readableRows({ page }, view = VIEW): Promise<string[]> {
  const rows = page.locator('.sidebar').getByRole('tree', { name: view }).getByRole('treeitem');
  return rows.evaluateAll((elements) =>
    elements
      .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
      .map((row) => {
        const box = row.querySelector('.monaco-icon-label-container');
        const ellipsis = box.scrollWidth > box.clientWidth ? 13 : 0;
        const edge = box.getBoundingClientRect().right - ellipsis + 0.5;
        const parts = [...row.querySelectorAll('.label-name, .label-description')].map((part) => {
          const node = document.createTreeWalker(part, NodeFilter.SHOW_TEXT).nextNode();
          const range = document.createRange();
          return (node?.data ?? '').split('').filter((_, at) => {
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            return range.getBoundingClientRect().right <= edge;
          });
        });
        const { content } = getComputedStyle(row.querySelector('.monaco-icon-label'), '::after');
        return [...parts.map((part) => part.join('')), /"(.+)"/.exec(content)?.[1]]
          .filter(Boolean)
          .join(' | ');
      }),
  );
}

export const expectReadable = (editor, patterns, view = VIEW) =>
  soon(async () => {
    const rows = await readableRows(editor, view);
    assert.equal(rows.length, patterns.length, rows.join('\n'));
    patterns.forEach((pattern, at) => assert.match(rows[at], pattern));
  });
