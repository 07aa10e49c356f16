import { type Fields, listOf, textOf } from '../kit/payload';

/** Content is a list of blocks, or one text as a string. */
export const blocksOf = (content: unknown): Fields[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);

export const textsOf = (content: unknown): string[] =>
  blocksOf(content).flatMap((block) => (block.type === 'text' ? (textOf(block.text) ?? []) : []));
