/**
 * What it means for a text to hold a word that was searched for.
 *
 * Text is cut into parts at punctuation and spaces: `src/getUser.ts` has the parts `src`, `getUser` and `ts`. A word
 * matches where its parts follow each other with no space between, and its last part may be unfinished. A match begins
 * at the start of a part or at a capital inside one. Case, accents and the kind of punctuation do not count.
 */

/** Each of these characters is a part of its own, because spaces do not tell where their words begin. */
const UNSPACED = String.raw`[[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]&&[\p{L}\p{N}]]\p{Extended_Pictographic}]`;
const PART = new RegExp(
  String.raw`${UNSPACED}|[[\p{L}\p{N}]--${UNSPACED}][[\p{L}\p{N}\p{M}]--${UNSPACED}]*`,
  'gv',
);
/** Where `User` begins in `getUser` and in `HTTPUser`. */
const INNER_CAPITAL = /(?<=[\p{Ll}\p{N}])\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll})/gu;
const NOT_ASCII = /\P{ASCII}/u;

/** Long enough for any commit's hash. A longer part is encoded data, and only its beginning counts. */
const LONGEST_PART = 64;

/** The letters that Unicode does not take apart into a plain letter and an accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Without case and accents. */
export function folded(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

const foldedPart = (part: string): string => folded(part.slice(0, LONGEST_PART).toWellFormed());

export interface Part {
  /** Its offset in the text. After a character that Unicode normalises to several, it may be a little off. */
  at: number;
  /** The folded part, and then its endings from each inner capital on. */
  forms: [string, ...string[]];
}

/** The parts of each stretch of the text that has no space in it. */
export function* runsOf(text: string): Generator<Part[]> {
  for (const { 0: run, index: start } of text.matchAll(/\S+/g)) {
    yield Array.from(run.normalize('NFKC').matchAll(PART), ({ 0: part, index }) => {
      const forms: Part['forms'] = [foldedPart(part)];
      if (part !== forms[0] && part.length <= LONGEST_PART)
        for (const capital of part.matchAll(INNER_CAPITAL)) forms.push(foldedPart(part.slice(capital.index)));
      return { at: start + Math.min(index, run.length - 1), forms };
    });
  }
}

export interface Word {
  /** Folded. There is at least one. */
  parts: string[];
  /** False if punctuation ends the word, as in `c++` or `src/`: then its last part is whole. */
  mayGoOn: boolean;
}

/** What is only punctuation is left out. */
export function wordsOf(query: string): Word[] {
  return [...new Set(query.match(/\S+/g))].flatMap((typed) => {
    const run = typed.normalize('NFKC');
    const parts = run.match(PART) ?? [];
    const last = parts.at(-1);
    return last === undefined ? [] : { parts: parts.map(foldedPart), mayGoOn: run.endsWith(last) };
  });
}

/** A quick test, which every text that holds the word passes. */
export const mayHold = (foldedText: string, { parts }: Word): boolean =>
  parts.every((part) => foldedText.includes(part));

function beginsAt(run: readonly Part[], first: number, { parts, mayGoOn }: Word): boolean {
  return parts.every((wanted, index) => {
    const forms = run[first + index]?.forms ?? [];
    const isOpen = mayGoOn && index === parts.length - 1;
    return forms.some(
      (form, nth) => (index === 0 || nth === 0) && (isOpen ? form.startsWith(wanted) : form === wanted),
    );
  });
}

/** The words that the text holds, each with the offset of its first match, in the order of the text. */
export function findWords(text: string, words: readonly Word[]): Map<Word, number> {
  const found = new Map<Word, number>();
  for (const run of runsOf(text)) {
    for (const [first, { at }] of run.entries())
      for (const word of words) if (!found.has(word) && beginsAt(run, first, word)) found.set(word, at);
    if (found.size === words.length) break;
  }
  return found;
}

/** The text as one line of at most `width` characters, cut so that its first match is in sight. */
export function excerptOf(text: string, words: readonly Word[], width: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= width) return line;
  const [match = 0] = findWords(line, words).values();
  const earliest = Math.min(match - Math.floor(width / 3), line.length - width + 1);
  const space = line.slice(0, match).indexOf(' ', earliest - 1);
  const start = space < 0 ? earliest : space + 1;
  const rest = earliest <= 1 ? line : `…${line.slice(start).replace(/^[\udc00-\udfff]/, '')}`;
  return rest.length <= width ? rest : `${rest.slice(0, width - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
