// Loaded with --expose-gc and --import. It collects all garbage twice a minute, and prints what is still in use.
setInterval(() => {
  globalThis.gc();
  const { heapUsed, heapTotal, external } = process.memoryUsage();
  console.log(JSON.stringify({ atMs: Date.now(), mib: (heapUsed + external) / 2 ** 20, heapMiB: heapTotal / 2 ** 20 }));
}, 30_000).unref();
