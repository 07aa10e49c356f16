import assert from 'node:assert/strict';
import { maskCredentials } from '../../src/text/credentials';
import { HUSH, KEY, KEY_HEADER, TOKEN, TOKENS } from '../support/made-up-secrets';

const MARK = '[token withheld]';

function check(text, expected) {
  assert.equal(maskCredentials(text), expected);
  assert.equal(maskCredentials(expected), expected);
}

describe('masking credentials', () => {
  it('replaces each well-known token, and keeps the text around it', () => {
    for (const token of TOKENS) {
      for (const [before, after] of [
        ['', ''],
        ['use ', ' now'],
        ['A_KEY="', '"'],
        ['printf a\\n', '\r\n'],
        ['\uFEFF', ','],
      ])
        check(before + token + after, before + MARK + after);
    }
  });

  it('knows a credential by what stands before it', () => {
    check(`psql postgres://app:${HUSH}@db/app`, `psql postgres://app:${MARK}@db/app`);
    check(`curl -H 'Authorization: Basic ${HUSH}==' x`, `curl -H 'Authorization: Basic ${MARK}' x`);
    check(`AWS_SECRET_ACCESS_KEY=${HUSH.repeat(5)} aws`, `AWS_SECRET_ACCESS_KEY=${MARK} aws`);
  });

  it('cuts the text off at a private key', () => {
    check(`${TOKEN} and\n${KEY}more`, `${MARK} and\n[a private key and the rest are withheld]`);
  });

  it('leaves ordinary text alone', () => {
    for (const text of [
      'git checkout 3f786850e387550fdab836ed7e6dc881de23001b task-list-of-the-long-running-migration',
      'pip install sk-learn-extensions-for-everyone && echo $npm_config_registry',
      'curl -H "Authorization: Bearer $TOKEN" https://user:$PASSWORD@example.test http://localhost:3000/@me',
      'ssh://git@example.test:22/a.git -----BEGIN PUBLIC KEY-----',
    ])
      check(text, text);
  });

  // At this size, an expression that went back over the text would run for hours.
  it('gets through megabytes of near misses', () => {
    for (const unit of [
      'eyJaaaaaaaa-',
      'eyJaaaaaaaa.',
      'a',
      '://a:',
      'SG.a',
      'bearer ',
      ' ',
      `${KEY_HEADER.slice(0, -1)} `,
    ]) {
      const text = unit.repeat(2 ** 21 / unit.length);
      assert.ok(maskCredentials(`${text} ${TOKEN}`).endsWith(` ${MARK}`), unit);
    }
    assert.equal(maskCredentials(TOKEN + 'a'.repeat(2 ** 25)), MARK);
  });
});
