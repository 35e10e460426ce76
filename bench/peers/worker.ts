// A peer's worker process: `worker.ts PEER STORE_URL COUNTER_URL`. Given the counter's `notesUrl`, its handler is empty.
// With `#bundles` after the URL, it sends several jobs in a request.
import { noter } from "./note.ts";
import { bundlePoster, signedPoster } from "./post.ts";

const [peer, storeUrl, counterUrl] = process.argv.slice(2);
const handler = counterUrl.startsWith("tcp:") ? noter(counterUrl) : signedPoster(counterUrl);
await (await import(`./${peer}.ts`)).consume(
  storeUrl,
  handler,
  counterUrl.endsWith("#bundles") && bundlePoster(counterUrl),
);
console.log("working");
