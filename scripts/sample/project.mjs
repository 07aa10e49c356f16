/** The sample project as it was before any agent worked on it. */
export const PROJECT = {
  'README.md': `# Bookshop

The checkout of a small bookshop. Run the tests with \`npm test\`.
`,
  'package.json': `{
  "name": "bookshop",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  'src/cart.js': `import { discountFor } from './discounts.js';

export function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.quantity;
  }
  return sum;
}

export function total(items, code) {
  const amount = subtotal(items);
  return amount - discountFor(code, amount);
}
`,
  'src/discounts.js': `const PERCENT_OFF = { WELCOME: 10, STUDENT: 15 };

export function discountFor(code, amount) {
  const percent = PERCENT_OFF[code] ?? 0;
  return (amount * percent) / 100;
}
`,
  'src/round.js': `export const round = (amount) => Number(amount.toFixed(2));
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('adds up the items', () => {
  assert.equal(total([{ price: 12, quantity: 2 }]), 24);
});
`,
};
