// Loaded into a child before the product. It notes the most memory that the child ever held, in KiB.
process.once('exit', () =>
  process
    .getBuiltinModule('node:fs')
    .appendFileSync(process.env.PEAKS, `${process.resourceUsage().maxRSS}\n`),
);
