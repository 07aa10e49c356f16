import { BOM } from '../../../src/text/lines';

export interface FileForm {
  mark: string;
  ending: string;
  hasLastNewline: boolean;
}

/** Eight seeds in a row give every form. */
export const formOf = (seed: number): FileForm => ({
  mark: seed & 1 ? BOM : '',
  ending: seed & 2 ? '\r\n' : '\n',
  hasLastNewline: !(seed & 4),
});

/** With one character for each byte. */
export const fileOf = (lines: string[], { mark, ending, hasLastNewline }: FileForm): string =>
  mark + lines.join(ending) + (hasLastNewline ? ending : '');
