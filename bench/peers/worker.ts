// A peer's worker process: `worker.ts PEER STORE_URL COUNTER_URL`. Given the counter's `notesUrl`, its handler is empty.
import { noter } from "./note.ts";
import { signedPoster } from "./post.ts";

const [peer, storeUrl, counterUrl] = process.argv.slice(2);
const handler = counterUrl.startsWith("tcp:") ? noter(counterUrl) : signedPoster(counterUrl);
await (await import(`./${peer}.ts`)).consume(storeUrl, handler);
console.log("working");
