// Belfry's own client as a consumer, with the concurrency that BullMQ's has.
// A peer's process has no loader for the project's import paths.
const { Belfry } = await import(new URL("../../packages/client/src/index.ts", import.meta.url).href);

export function consume(url: string, handle) {
  void new Belfry({ url }).queue("pulled").work(({ id, payload }) => handle(id, payload), { concurrency: 200 });
}
