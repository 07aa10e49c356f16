export interface Figure {
  what: string;
  ratio?: number;
  atMost?: number;
  atLeast?: number;
  /** The measurements behind the ratio. */
  from: string;
}

export const progress = (text: string) => console.error(`… ${text}`);

export const ms = (time: number) => `${time.toFixed(time < 10 ? 2 : 0)} ms`;

export const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(2)} MB`;

function verdict({ ratio, atMost, atLeast }: Figure) {
  if (atMost !== undefined) return `≤ ${atMost}×: ${ratio <= atMost ? 'met' : 'MISSED'}`;
  return atLeast === undefined ? '' : `≥ ${atLeast}×: ${ratio >= atLeast ? 'met' : 'MISSED'}`;
}

/** As a Markdown table. */
export function printFigures(name: string, figures: Figure[]) {
  console.log(`\n| ${name} | Ratio | Target | From |\n| --- | --- | --- | --- |`);
  for (const figure of figures) {
    const ratio = figure.ratio === undefined ? '' : `${figure.ratio.toPrecision(3)}×`;
    console.log(`| ${figure.what} | ${ratio} | ${verdict(figure)} | ${figure.from} |`);
  }
}
