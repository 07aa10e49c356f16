// npm run bench [-- <name>…]. Every figure is a ratio within this one run.
import { benchBacklog } from './backlog';
import { benchBulk } from './bulk';
import { benchHook } from './hook';
import { benchImport, benchLedger, benchSize } from './ledger';
import { printFigures } from './report';
import { benchRevert } from './revert';
import { benchSearch } from './search';
import { benchAgent, benchEditor } from './staged';
import { benchStatus } from './status';

const BENCHMARKS = {
  hook: benchHook,
  backlog: benchBacklog,
  bulk: benchBulk,
  import: benchImport,
  ledger: benchLedger,
  search: benchSearch,
  size: benchSize,
  revert: benchRevert,
  status: benchStatus,
  editor: benchEditor,
  agent: benchAgent,
};

async function main(chosen: string[]) {
  const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
  if (unknown) {
    console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
    process.exit(2);
  }
  for (const name of chosen.length > 0 ? chosen : Object.keys(BENCHMARKS)) {
    printFigures(name, await BENCHMARKS[name]());
  }
}

void main(process.argv.slice(2));
