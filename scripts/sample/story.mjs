/** What the sample's sessions did: a root with two subagents, one of which starts its own, and a fork. */
export function playStory(recording) {
  const root = recording.session({
    id: 'sample-root',
    title: 'Fix the checkout total',
    prompt: 'The checkout total is sometimes off by a cent. Fix it and add tests.',
  });
  root.write(
    'src/money.js',
    `/** Sums are kept in whole cents, which add up exactly. */
export const toCents = (price) => Math.round(price * 100);

export const fromCents = (cents) => cents / 100;
`,
  );
  root.subagent('Count in cents', 'Make the cart and the discounts count in whole cents.', countInCents);
  root.subagent('Add tests', 'Cover the rounding of totals with tests.', addTests);
  root.edit('src/cart.js', 'export function total', '/** What the customer pays. */\nexport function total');
  root.remove('src/round.js');
  root.end();

  const fork = recording.session({
    id: 'sample-fork',
    title: 'Try rounding discounts up',
    prompt: "What if discounts were rounded in the customer's favour?",
    forkedFrom: 'sample-root',
  });
  fork.edit('src/discounts.js', 'Math.round', 'Math.ceil');
  fork.edit('README.md', 'bookshop. ', 'bookshop. Discounts are rounded up to the next cent.\n\n');
  fork.end();
}

function countInCents(agent) {
  agent.edit(
    'src/cart.js',
    "'./discounts.js';\n",
    "'./discounts.js';\nimport { fromCents, toCents } from './money.js';\n",
  );
  agent.edit('src/cart.js', 'item.price *', 'toCents(item.price) *');
  agent.edit(
    'src/cart.js',
    'const amount = subtotal(items);\n  return amount - discountFor(code, amount);',
    'const cents = subtotal(items);\n  return fromCents(cents - discountFor(code, cents));',
  );
  agent.edit('src/discounts.js', '(amount * percent) / 100', 'Math.round((amount * percent) / 100)');
}

function addTests(agent) {
  agent.subagent(
    'Write the fixtures',
    'Write carts whose prices do not add up in floating point.',
    (inner) => {
      inner.write(
        'test/carts.js',
        `export const bookmarks = [
  { price: 0.1, quantity: 1 },
  { price: 0.2, quantity: 1 },
];

export const novels = [{ price: 19.99, quantity: 3 }];
`,
      );
    },
  );
  agent.edit(
    'test/cart.test.js',
    "cart.js';\n",
    `cart.js';
import { bookmarks, novels } from './carts.js';

test('loses no cent', () => {
  assert.equal(total(bookmarks), 0.3);
  assert.equal(total(novels, 'STUDENT'), 50.97);
});
`,
  );
}
