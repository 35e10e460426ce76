// Loaded into a service with --import. It reports each timer that is set for a time long past, and so fires at once.
const { setTimeout } = globalThis;
globalThis.setTimeout = Object.assign((work, ms, ...args) => {
  if (ms < -1e9) console.log("a timer for the past");
  return setTimeout(work, ms, ...args);
}, setTimeout);
