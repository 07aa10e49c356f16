/**
 * Finds private keys and well-known tokens in text.
 *
 * Every expression here takes linear time. It starts with fixed text, and each repetition in it is bounded, or is the
 * last thing to match, or cannot run over another start.
 */

/** Where a private key begins. The `[-]` keep this file from being taken for a key itself. */
export const KEY_START = new RegExp(
  [
    '-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----',
    '---- BEGIN SSH2 [A-Z ]{0,30}PRIVATE KEY ----',
    'PuTTY-User-Key-File[-]',
    'AGE-SECRET-KEY[-]1[A-Z0-9]{20}',
    // A kubeconfig holds its key in base64.
    `client-key-data["']?: {0,8}["']?LS0t`,
  ].join('|'),
);

const ALPHANUMERIC = '[A-Za-z0-9]';
const URL_SAFE = '[\\w-]';
const BASE64 = '[\\w+/=.~-]';

/** Not `{least,}`, with which V8 runs out of stack on a run of many megabytes. */
const atLeast = (least: number, characters: string): string => `${characters}{${least}}${characters}*`;

/** Tokens that their issuer marks with a prefix. */
const TOKENS = Object.values({
  anthropicAndOpenAi: `sk-(?:ant|proj|svcacct|admin|or)-${atLeast(20, URL_SAFE)}|sk-${atLeast(32, ALPHANUMERIC)}`,
  atlassian: `ATATT3${atLeast(20, BASE64)}`,
  aws: '(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])',
  databricks: `dapi${atLeast(32, '[a-f0-9]')}`,
  digitalOcean: `do[opr]_v1_${atLeast(32, ALPHANUMERIC)}`,
  docker: `dckr_[op]at_${atLeast(20, URL_SAFE)}`,
  figma: `figd_${atLeast(30, URL_SAFE)}`,
  gitHub: `gh[opsur]_${atLeast(20, ALPHANUMERIC)}|github_pat_${atLeast(20, '\\w')}`,
  gitLab: `gl(?:pat|dt|rt|ptt|cbt|oas)-${URL_SAFE}{20}[\\w.-]*`,
  google: `AIza${atLeast(30, URL_SAFE)}|GOCSPX-${atLeast(20, URL_SAFE)}|ya29\\.${atLeast(20, BASE64)}`,
  grafana: `gl(?:c|sa)_${atLeast(30, BASE64)}`,
  groq: `gsk_${atLeast(40, ALPHANUMERIC)}`,
  huggingFace: `hf_${atLeast(30, ALPHANUMERIC)}`,
  jsonWebToken: `(?<![_-])eyJ${atLeast(8, URL_SAFE)}\\.eyJ${URL_SAFE}*\\.${URL_SAFE}*`,
  linear: `lin_api_${atLeast(30, ALPHANUMERIC)}`,
  notion: `ntn_${atLeast(40, ALPHANUMERIC)}`,
  npm: `npm_${atLeast(30, ALPHANUMERIC)}`,
  onePassword: `ops_eyJ${atLeast(30, BASE64)}`,
  pyPi: `pypi-AgE${atLeast(20, URL_SAFE)}`,
  sendGrid: `SG\\.${URL_SAFE}{16,32}\\.${atLeast(16, URL_SAFE)}`,
  shopify: `shp(?:at|ca|pa|ss)_${atLeast(30, ALPHANUMERIC)}`,
  slack: `(?:xox[abeoprs]|xapp)-\\d${atLeast(10, URL_SAFE)}`,
  stripe: `(?:[rs]k_(?:live|test)|whsec)_${atLeast(16, ALPHANUMERIC)}`,
  tailscale: `tskey-${atLeast(20, URL_SAFE)}`,
  vault: `hv[bsr]\\.${atLeast(20, URL_SAFE)}`,
  xAi: `xai-${atLeast(40, ALPHANUMERIC)}`,
});

/** A token starts a word, or follows an escape such as `\n` or `%20`. */
const TOKEN = new RegExp(`(?<=^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-F]{2})(?:${TOKENS.join('|')})`, 'g');

const ASSIGNED = `["']?[ =:]{1,8}["']?`;

/** Credentials with no prefix of their own, told by what stands before them. That is group 1, and it is kept. */
const LABELLED = [
  // The password of a URL, unless it is a shell variable.
  '(://[^\\s:/@]{0,128}:)(?!\\$)[^\\s/@"]{1,256}(?=@)',
  `(authorization${ASSIGNED}(?:bearer|basic|token) )${atLeast(8, BASE64)}`,
  `(bearer )${atLeast(32, BASE64)}`,
  `((?:secret_?access_?key|aws_session_token|_authToken|AccountKey)${ASSIGNED})${atLeast(30, BASE64)}`,
  `(hooks\\.slack\\.com/services/|discord\\.com/api/webhooks/)${atLeast(20, BASE64)}`,
].map((source) => new RegExp(source, 'gi'));

const TOKEN_MARK = '[token withheld]';

/**
 * Replaces each token, and cuts the text off at a private key. All that follows a key goes too: an agent may paste in a
 * file without marking its end. Masking a second time changes nothing.
 */
export function maskCredentials(text: string): string {
  const key = text.search(KEY_START);
  const masked = LABELLED.reduce(
    (rest, labelled) => rest.replace(labelled, `$1${TOKEN_MARK}`),
    (key < 0 ? text : text.slice(0, key)).replace(TOKEN, TOKEN_MARK),
  );
  return key < 0 ? masked : `${masked}[a private key and the rest are withheld]`;
}

/** A copy of a JSON value, with each string in it masked. */
export function maskStrings<Value>(value: Value): Value {
  if (typeof value === 'string') return maskCredentials(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(maskStrings) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, maskStrings(each)])) as Value;
}
