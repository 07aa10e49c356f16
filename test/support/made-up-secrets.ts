/** Credentials that open nothing. Each is put together here, so that scanners do not take it for a real one. */

/** What every secret below contains, and what a test searches the store for. */
export const HUSH = 'HUSHHUSH';

const filler = (length) => HUSH.repeat(12).slice(0, length);

export const KEY_HEADER = ['-----BEGIN', 'PRIVATE KEY-----'].join(' ');
export const KEY = `${KEY_HEADER}\n${filler(64)}\n`;

export const TOKENS = [
  ['ghp', `_${filler(36)}`],
  ['github', `_pat_${filler(82)}`],
  ['glpat', `-${filler(20)}`],
  ['AK', `IA${filler(16)}`],
  ['sk', `-ant-api03-${filler(90)}`],
  ['sk', `-proj-${filler(60)}`],
  ['sk', `_live_${filler(24)}`],
  ['xox', `b-123-456-${filler(24)}`],
  ['npm', `_${filler(36)}`],
  ['AI', `za${filler(35)}`],
  ['hf', `_${filler(34)}`],
  ['SG', `.${filler(22)}.${filler(43)}`],
  ['ey', `J${filler(16)}.eyJ${filler(16)}.${filler(32)}`],
].map((halves) => halves.join(''));

export const [TOKEN, OTHER_TOKEN] = TOKENS;
